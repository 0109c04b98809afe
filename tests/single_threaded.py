"""Loaded before all else, so that numpy starts no threads in the tests' processes: each has a core's work to do."""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
