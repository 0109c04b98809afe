"""The units, `setup`, `doctor`, and what the daemon tells systemd."""

import json
import os
import socket
import subprocess
import tempfile
import tomllib
from importlib.resources import files
from pathlib import Path

import pytest
from support import installed, paper
from support.home import Home, wait_for


def with_systemctl_recorded(home):
    (home.root / "bin").mkdir()
    (home.root / "bin/systemctl").write_text(f'#!/bin/sh\necho "$@" >> "{home.root}/systemctl.log"\n')
    (home.root / "bin/systemctl").chmod(0o755)
    home.environment = {"HOME": str(home.root), "PATH": f"{home.root}/bin:{os.defpath}"}
    return home


def analyze(*arguments):
    return subprocess.run([installed.program("systemd-analyze"), *arguments], capture_output=True, text=True)


def test_the_system_unit_is_rated_2_or_lower():
    result = analyze(
        "security", "--offline=true", "--threshold=20", files("scanward") / "systemd/system/scanward.service"
    )
    assert result.returncode == 0, result.stdout


def test_setup_for_a_user_is_safe_to_run_twice_and_its_unit_verifies(home):
    with_systemctl_recorded(home)
    options = "setup", "--user", "--inbox", 'my "100%" scans', "--date-order", "MDY"
    config, unit = home.root / ".config/scanward/config.toml", home.root / ".config/systemd/user/scanward.service"
    assert "Would write" in home.run(*options, "--dry-run").stdout
    assert not config.exists()
    home.run(*options)
    assert tomllib.loads(config.read_text())["describe"] == {"date_order": "MDY"}
    assert (home.root / 'my "100%" scans').is_dir()
    config.write_text(edited := config.read_text() + "settle_seconds = 9\n")
    home.run(*options)
    assert config.read_text() == edited
    assert (home.root / "systemctl.log").read_text().count("--user restart scanward.service") == 2
    result = analyze("verify", unit)
    assert (result.returncode, result.stderr) == (0, "")


def test_the_system_unit_gets_its_writable_paths_from_the_config_and_verifies(home):
    (home.root / "private").mkdir(mode=0o700)
    (program := home.root / "private/llama-server").touch(mode=0o755)
    home.configure(inbox=[{"path": "/srv/100% scans"}, {"path": "/srv/kept", "mode": "keep"}], archive="/srv/archive")
    result = home.configure(ocr={"program": str(program)}).run("setup", "--dry-run")
    assert f"could not run {program}" in result.stderr
    unit = "".join(line[4:] + "\n" for line in result.stdout.splitlines() if line.startswith("    "))
    assert 'ReadWritePaths="-/srv/100%% scans" -/srv/archive ' in unit
    assert "/srv/kept" not in unit
    assert all(word in unit for word in ("AF_NETLINK", "modprobe@nvidia_uvm.service"))
    (home.root / "scanward.service").write_text(unit)
    result = analyze("verify", home.root / "scanward.service")
    assert (result.returncode, result.stderr) == (0, "")


def test_systemd_hears_of_readiness_status_life_and_the_stop(home):
    home.separate()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(f"\0scanward-test-{os.getpid()}")
        listener.settimeout(60)
        home.environment |= {"NOTIFY_SOCKET": f"@scanward-test-{os.getpid()}", "WATCHDOG_USEC": "3000000"}
        home.launch()
        messages = iter(lambda: listener.recv(999).decode(), "")
        assert next(messages) == "READY=1"
        assert {next(messages), next(messages)} == {"STATUS=Idle", "WATCHDOG=1"}
        home.run("pause")
        assert "STATUS=Idle; waiting for the owner to resume" in messages
        home.process.terminate()
        assert "STOPPING=1" in messages
        home.process.wait(10)


def test_a_member_of_the_group_can_use_another_users_daemon_and_a_stranger_cannot():
    installed.require_root()
    program = os.environ.get("SCANWARD_TEST_COMMAND") or pytest.skip("needs SCANWARD_TEST_COMMAND, which all can run")
    service, member, group = 60101, 60102, 60101
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        home.root.chmod(0o755)
        for path, mode in ((home.inbox, 0o2770), (home.archive, 0o2750), (home.state, 0o2750)):
            path.mkdir(exist_ok=True)
            os.chown(path, service, group)
            path.chmod(mode)
        environment = {"SCANWARD_CONFIG": str(home.config), "HOME": "/nonexistent", "PATH": os.defpath}

        def as_user(*command, groups=(group,), **options):
            identity = {"user": member, "group": member, "extra_groups": groups}
            return subprocess.run(command, env=environment, cwd="/", capture_output=True, **identity, **options)

        identity = {"user": service, "group": group, "extra_groups": [], "umask": 0o027}
        with subprocess.Popen([program, "run"], env=environment, cwd="/", **identity) as daemon:
            try:
                assert as_user("tee", home.inbox / "a.png", input=paper.scan(paper.BILL)).returncode == 0
                wait_for(lambda: json.loads(as_user(program, "list", "--state", "done", "--json").stdout)["documents"])
                assert as_user(program, "pause").returncode == 0
                assert b"Join its group" in as_user(program, "resume", groups=()).stderr
            finally:
                daemon.terminate()
        document = json.loads(as_user(program, "show", "1", "--json").stdout)
        assert b"184.62" in as_user("cat", home.archive / document["files"]["markdown"]).stdout
        assert not list(home.inbox.iterdir())


def test_setup_writes_the_households_names_and_a_text_model_into_a_new_config(home):
    with_systemctl_recorded(home)
    home.run("setup", "--user", "--name", "Ann Orr", "--name", 'Bob "B" Orr', "--text-model")
    config = tomllib.loads((home.root / ".config/scanward/config.toml").read_text())
    assert (config["owner"]["names"], config["describe"]["server"]) == (["Ann Orr", 'Bob "B" Orr'], "llama.cpp")
