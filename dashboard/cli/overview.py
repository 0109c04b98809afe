"""The commands as `scanward --help` lists them. A command's module is loaded only when it is run."""

from typing import NamedTuple


class Entry(NamedTuple):
    """A command, the module of this folder that has it, and what it does in a line."""

    name: str
    module: str
    summary: str


GROUPS = {
    "Every day": [
        Entry("status", "report", "Show the queue, the model, and what waits or has failed."),
        Entry("tui", "run", "Watch the server, find documents and review them."),
        Entry("add", "change", "Add files to the archive."),
        Entry("search", "report", "Find pages, best first."),
        Entry("list", "report", "List documents, newest first."),
        Entry("show", "report", "Show a document's text and verdicts."),
        Entry("review", "review", "List the documents that need you."),
        Entry("due", "due", "List the unpaid bills, and your own dates."),
        Entry("pay", "due", "Show a bill's payment code."),
        Entry("paid", "due", "Mark bills as paid."),
        Entry("pile", "review", "Say which sheets to pull from a batch before shredding it."),
    ],
    "Finding and taking out": [
        Entry("export", "change", "Write the PDFs that a search finds, with index.csv."),
        Entry("tables", "report", "Print a document's tables as CSV."),
        Entry("amounts", "due", "Plot a sender's totals over time."),
        Entry("similar", "notes", "List the documents that are most like one."),
        Entry("searches", "notes", "Save, list or remove searches."),
        Entry("share", "household", "Print a link that gives someone a document's PDF."),
        Entry("read", "read", "Read files once, without the daemon or the archive."),
    ],
    "Correcting": [
        Entry("edit", "change", "Set documents' details."),
        Entry("confirm", "change", "Say that documents' fields are right."),
        Entry("dismiss", "notes", "Say that what Scanward asks about a document is in order."),
        Entry("comment", "notes", "Add, list or remove a document's comments."),
        Entry("seen", "change", "Take documents off the list of new ones."),
        Entry("rename", "change", "Rename a sender or a label everywhere."),
        Entry("rule", "rules", "Give labels, a kind or a title to whatever a search finds."),
        Entry("fields", "notes", "Manage the fields of your own."),
        Entry("history", "notes", "Say who changed what in a document."),
        Entry("undo", "change", "Take back the last change to a document."),
    ],
    "Pages and scans": [
        Entry("split", "change", "Split a document."),
        Entry("merge", "change", "Put documents together in the first."),
        Entry("order", "change", "Put a document's pages in another order."),
        Entry("replace", "change", "Give a document the pages of a better scan."),
        Entry("accept", "change", "Say that a scan will do as it is."),
        Entry("photo", "change", "Go back to a photo as it was taken, or flatten it again."),
        Entry("unlock", "change", "Give a locked PDF's password."),
        Entry("unfiled", "trash", "List the attached files that could not be filed."),
        Entry("delete", "trash", "Move documents to the trash."),
        Entry("undelete", "trash", "Take documents out of the trash."),
        Entry("purge", "trash", "Destroy documents that are in the trash, now."),
    ],
    "Doing work again": [
        Entry("retry", "control", "Do again only what has failed."),
        Entry("reread", "control", "Read a document's pages again, from the scan."),
        Entry("relook", "change", "Find the fields again, in the text that has been read."),
        Entry("refile", "upkeep", "Write the files again, and name them by today's template."),
        Entry("reindex", "upkeep", "Rebuild the database from the archive's files."),
    ],
    "Running the server": [
        Entry("setup", "setup", "Write the config, and install the service."),
        Entry("run", "run", "Run the daemon."),
        Entry("doctor", "doctor", "Check the config, the disks and the model."),
        Entry("models", "models", "List, download and compare models."),
        Entry("pause", "control", "Stop reading after the pages in hand."),
        Entry("resume", "control", "Go on reading."),
        Entry("backup", "upkeep", "Copy the archive, the database and the config."),
        Entry("restore", "upkeep", "Put a backup in place."),
        Entry("verify", "upkeep", "Check the database and every file."),
        Entry("import", "importing", "Take over another program's archive."),
        Entry("user", "household", "Manage the household's accounts."),
        Entry("password", "setup", "Print the config line for a web password."),
        Entry("secrets", "household", "List the tokens and links, or revoke one."),
    ],
}


def modules_by_command() -> dict[str, str]:
    """Give each command's module, in the order of the help."""
    modules = {}
    for entries in GROUPS.values():
        for entry in entries:
            modules[entry.name] = entry.module
    return modules
