"""Numbered steps that bring any older database up to date. A released step never changes."""

from sqlite_utils import Migrations

from scanward.migrations import m001_initial

migrations = Migrations("scanward")
NAMES = []
for step in (m001_initial,):
    NAMES.append(step.__name__.rpartition(".")[2])
    migrations(name=NAMES[-1])(step.apply)
