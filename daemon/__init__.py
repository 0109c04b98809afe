"""The daemon. Importing it turns off the usage reports of every library and server that it may start."""

import os

# These must be set before a library is imported, and child processes inherit them.
os.environ.update(
    DO_NOT_TRACK="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_UPDATE_CHECK="1",
    ORT_DISABLE_TELEMETRY="1",
    VLLM_NO_USAGE_STATS="1",
)
