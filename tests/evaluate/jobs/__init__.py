from ..job import Job
from . import code, documents, files, pdfs, questions, workbooks

JOBS = [
    Job(1, "Merge workbooks", workbooks.merge),
    Job(2, "Change a budget", workbooks.budget),
    Job(3, "Fill 40 letters", documents.letters),
    Job(4, "Track a change", documents.contract),
    Job(5, "Rename invoices", pdfs.invoices),
    Job(6, "Ask a large export", questions.export),
    Job(7, "Make a deck", documents.deck),
    Job(8, "Merge and fill PDFs", pdfs.application),
    Job(9, "Tidy downloads", files.downloads),
    Job(10, "Shrink and sort photos", files.photos),
    Job(11, "Look up and cite", questions.price),
    Job(12, "Repeat every Monday", workbooks.every_monday),
    Job(13, "Find a phrase", questions.phrase),
    Job(14, "Fix a bug and commit", code.bug, has_commands=True, obstacle=code.obstacle),
]
