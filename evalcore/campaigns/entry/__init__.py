"""The way into a campaign: consent, a questionnaire, and a qualification test that decides by itself."""
