"""`Workspace.fixes`: from a rule that breaks to a proven new version of its prompt."""

from studio.workspace.fixes.proving import Proving
from studio.workspace.fixes.suggesting import Suggesting


class Fixes(Suggesting, Proving):
    pass
