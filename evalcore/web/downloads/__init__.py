"""Downloads. Streamlit's own are open to anyone who has the address, and go stale on a live page."""

from evalcore.web.downloads.buttons import download_file, download_table
from evalcore.web.downloads.offers import File

__all__ = ["File", "download_file", "download_table"]
