"""What `doctor` says of the machine, the server and its device."""

import re
from dataclasses import replace

import pytest
from support.stand_in import Program

from scanward.daemon.config.settings import Config
from scanward.daemon.inference.memory import Plan
from scanward.daemon.model.page import Attempt, Source
from scanward.daemon.model.view import PageView
from scanward.daemon.system import checkup, server_checks

SAMPLE = "\n\n".join(checkup.SAMPLE_LINES)
ON_THE_CPU = Plan(8192, 1, 0, 0, 0, 0, 0, 0, None)


def test_it_times_the_sample_and_gives_a_fix_for_each_finding(home, stand_in):
    home.attach(stand_in(SAMPLE))
    assert re.search(r"generic takes \d+\.\d seconds a page", home.run("doctor").stdout)
    home.attach(stand_in("A cat on a mat.")).configure(archive="config.toml/archive", filing={"command": ["absent"]})
    problems = [each for each in home.json("doctor", status=1)["findings"] if each["level"] == "problem"]
    assert [each["text"].split()[-1] for each in problems] == ["file.", "run.", "page."]
    assert all(each["fix"] for each in problems)


def test_a_card_that_the_service_cannot_see_is_a_problem(home):
    home.configure(ocr=Program(home, [SAMPLE]).settings).start()
    home.environment["STAND_IN_DEVICES"] = "CUDA0: Hidden Card (4096 MiB, 4000 MiB free)"
    assert "The service cannot see the Hidden Card" in home.run("doctor", status=1).stdout


@pytest.mark.parametrize(
    ("features", "cpu", "count"), [("SSE3 = 1", "sse avx2", 1), ("AVX2 = 1", "sse avx2", 0), ("SSE3 = 1", "sse", 0)]
)
def test_a_build_without_avx2_is_noticed_on_a_cpu_that_has_it(features, cpu, count):
    assert len(list(server_checks.of_build([f"system_info: n_threads = 2 | CPU : {features} |"], cpu))) == count


@pytest.mark.parametrize(
    ("places", "planned", "level", "text"),
    [
        (["CPU_Mapped"], None, "ok", "on the CPU."),
        (["CPU_Mapped", "Vulkan1"], "Card", "ok", "on the GPU (Vulkan1), with 9 of 17 layers."),
        (["CUDA_Host", "CPU_REPACK"], "Card", "warning", "though the Card was planned."),
    ],
)
def test_the_device_is_the_one_that_the_server_names(places, planned, level, text):
    output = [f"load_tensors: {place} model buffer size =   166.28 MiB" for place in places]
    [finding] = server_checks.of_device([*output, "offloaded 9/17 layers to GPU"], replace(ON_THE_CPU, gpu=planned))
    assert (finding.level, finding.text.endswith(text)) == (level, True)


@pytest.mark.parametrize(("seconds", "when", "count"), [(90, "always", 1), (9, "always", 0), (90, "doubtful", 0)])
def test_a_slow_model_is_advised_to_read_only_what_is_doubtful(seconds, when, count):
    page = PageView(1, Source("", 0), attempts=[Attempt("generic", 0, "accepted", seconds)])
    assert len(list(checkup.of_pace(Config(ocr={"when": when}), page))) == count
