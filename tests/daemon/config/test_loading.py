import pytest

from scanward.daemon.config import loading
from scanward.daemon.model.errors import ConfigError


def loaded(tmp_path, content):
    path = tmp_path / "config.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return loading.load(path)


def test_all_problems_are_reported_at_once_by_key(home):
    home.config.write_text(
        'archiv = "x"\n[[inbox]]\nmode = "copy"\n[web]\nport = 99999\nhost = "0.0.0.0"\n[ocr]\nmodel = "glm-orc"\n'
    )
    message = home.run("status", status=2).stderr
    for part in ("archiv: is not a known key. Did you mean `archive`?", "inbox[1].mode", "web.port", "web.host"):
        assert part in message
    assert "Did you mean `glm-ocr`?" in message


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('archive = "in/archive"\n[[inbox]]\npath = "in"', "inside an inbox"),
        ('[[inbox]]\npath = "in"\n[[inbox]]\npath = "in/sub"', "overlap"),
        ('[inbox]\npath = "in"', "double brackets"),
        ('[[rule]]\nwords = ["tax"]', "rule[1].label: is missing"),
        ('[[rule]]\nlabel = "Tax"\nwords = [""]\n[[rule]]', "rule[2].words: is missing"),
        ('[rule]\nlabel = "Tax"', "double brackets: [[rule]]"),
        ('[[mailbox]]\nhost = "mail.example"', "mailbox[1].user: is missing"),
        ("archive = “x”", "straight quotes"),
        ('memory_budget = "60%"', "4GiB"),
        ('archive = "$HOME/Scans"', "not expanded"),
        ('upkeep.verify_at = "monthly 04:00"', "sun 03:30"),
        ('describe.url = "http://gpu-box:8080"', "describe.server"),
        ('archive = ""', "is empty"),
        ('archive = "x"'.encode("utf-16"), "not UTF-8"),
        ('[ocr]\nserver = "openai"', "ocr.url: is needed"),
        ('[ocr]\nweights = "a.gguf"', "ocr.projector"),
        ('[ocr]\nmodel = "minicpm5-2b"', "cannot see images"),
        ('[ocr]\nhours = "at night"', "22:00-07:00"),
        ('[filing]\nname = "../{title}"', "inside the archive"),
        ('[filing]\nname = "{titel}"', "not a placeholder"),
        ('[web]\nallowed_hosts = ["scans.example"]', "password_hash"),
        ('[profiles.mine]\npromt = "Read"', "Did you mean `prompt`?"),
    ],
)
def test_a_mistake_is_named(tmp_path, content, message):
    with pytest.raises(ConfigError) as raised:
        loaded(tmp_path, content)
    assert message in str(raised.value)


def test_a_file_from_notepad_reads_as_a_clean_one_and_paths_start_at_its_folder(tmp_path):
    assert loaded(tmp_path, '\ufeffarchive = "Büro"\r\n[web]\r\nport = 1\r\n').archive == tmp_path / "Büro"


def test_a_profile_is_overridden_field_by_field(tmp_path):
    profile = loaded(tmp_path, '[profiles.glm-ocr]\nprompt = "Read"\nsources.gguf = "me/mine"').profile("glm-ocr")
    assert (profile.prompt, profile.sources["gguf"], profile.licence) == ("Read", "me/mine", "MIT")
    assert "safetensors" in profile.sources


def test_the_option_goes_before_the_variable_and_may_stand_on_either_side(home):
    (other := home.root / "other.toml").write_text('archive = "elsewhere"\nstate = "state"')
    assert home.json("status")["archive"] == str(home.archive)
    for arguments in (("--config", other, "status"), ("status", "--config", other)):
        assert home.json(*arguments)["archive"] == str(home.root / "elsewhere")
    assert "cannot read the config" in home.run("status", "--config", "absent.toml", status=2).stderr
