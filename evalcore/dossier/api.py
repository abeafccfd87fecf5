"""This package's part of `Project`."""

from evalcore.dossier import page
from evalcore.store.operation import Operations, operation


class DossierOperations(Operations):
    html_report = operation(page.html_report)
