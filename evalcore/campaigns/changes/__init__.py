"""What a manager alters while a round runs."""
