"""The kinds of file that need more than decoding, by their extensions."""

MAIL = "eml"
MAILS = (MAIL, "msg")
CONTAINERS = (*MAILS, "zip", "tnef")
TEXTS = ("txt", "csv", "html", "xml", "rtf")
# These have no pages of their own.
PRINTED = (*MAILS, *TEXTS, "docx", "xlsx", "pptx", "odt", "ods", "odp")
