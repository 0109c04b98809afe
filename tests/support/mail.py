"""E-mails made for the tests."""

from email.message import EmailMessage


def message(subject, *attachments, html=None, text="Please see the attachment."):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "billing@northfield.example", "me@home.example", subject
    mail.set_content(html or text, subtype="html" if html else "plain")
    for name, content in attachments:
        if isinstance(content, EmailMessage):
            mail.add_attachment(content)
        else:
            mail.add_attachment(content, "application", "octet-stream", filename=name)
    return mail
