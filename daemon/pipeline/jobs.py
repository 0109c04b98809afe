"""What the pipeline runs in child processes."""

from typing import TYPE_CHECKING

from scanward.daemon.workers.jobs import Job

if TYPE_CHECKING:
    from scanward.daemon.archive.outputs import write_outputs as write_outputs
    from scanward.daemon.fields.claims import claims_in as claims_in
    from scanward.daemon.fields.describe import describe as describe
    from scanward.daemon.fields.describe import describe_payment as describe_payment
    from scanward.daemon.fields.labelled_pages import with_a_labelled_value as with_a_labelled_value
    from scanward.daemon.fields.papers import papers_on as papers_on
    from scanward.daemon.fields.possible_kinds import possible_kinds as possible_kinds
    from scanward.daemon.fields.splits import heads_of as heads_of
    from scanward.daemon.fields.statements import payments_on as payments_on
    from scanward.daemon.fields.values import values_on as values_on
    from scanward.daemon.ocr.model.judge import assess_by_pixels as assess_by_pixels
    from scanward.daemon.ocr.model.picture import picture as picture
    from scanward.daemon.ocr.model.verdict import conclude as conclude
    from scanward.daemon.ocr.steps import finish_page as finish_page
    from scanward.daemon.ocr.steps import first_look as first_look
    from scanward.daemon.ocr.steps import judge_again as judge_again
    from scanward.daemon.ocr.steps import own_data_again as own_data_again
    from scanward.daemon.sources.preview import cut_out as cut_out
    from scanward.daemon.sources.preview import preview as preview
    from scanward.daemon.sources.sheets import extends as extends
    from scanward.daemon.sources.sheets import survey as survey
    from scanward.daemon.sources.sheets import taken_at as taken_at
    from scanward.daemon.sources.structured.rendition import write_rendition as write_rendition
else:
    write_outputs = Job("archive.outputs", "write_outputs")
    claims_in = Job("fields.claims", "claims_in")
    describe = Job("fields.describe", "describe")
    finish_page = Job("ocr.steps", "finish_page")
    first_look = Job("ocr.steps", "first_look")
    judge_again = Job("ocr.steps", "judge_again")
    values_on = Job("fields.values", "values_on")
    papers_on = Job("fields.papers", "papers_on")
    write_rendition = Job("sources.structured.rendition", "write_rendition")
    cut_out = Job("sources.preview", "cut_out")
    preview = Job("sources.preview", "preview")
    extends = Job("sources.sheets", "extends")
    survey = Job("sources.sheets", "survey")
    taken_at = Job("sources.sheets", "taken_at")
    heads_of = Job("fields.splits", "heads_of")
    assess_by_pixels = Job("ocr.model.judge", "assess_by_pixels")
    picture = Job("ocr.model.picture", "picture")
    conclude = Job("ocr.model.verdict", "conclude")
    describe_payment = Job("fields.describe", "describe_payment")
    payments_on = Job("fields.statements", "payments_on")
    own_data_again = Job("ocr.steps", "own_data_again")
    possible_kinds = Job("fields.possible_kinds", "possible_kinds")
    with_a_labelled_value = Job("fields.labelled_pages", "with_a_labelled_value")
