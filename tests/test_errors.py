import ast
import re

import pytest

from tests.machines import PROJECT
from vault_tool.sync.remote import _ANY_OTHER_FAILURE, _FAILURES

pytestmark = pytest.mark.quick

POSITION_OF_THE_CODE = {"VaultError": 0, "Fault": 2}  # a refused write has its fault's rule


def codes_in_the_source():
    codes = {failure.code for failure in (*_FAILURES, _ANY_OTHER_FAILURE)}
    for file in (PROJECT / "vault_tool").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if not isinstance(node, ast.Call):
                continue
            position = POSITION_OF_THE_CODE.get(ast.unparse(node.func))
            if position is not None and len(node.args) > position:
                code = node.args[position]
                if isinstance(code, ast.Constant):
                    codes.add(code.value)
    return codes


def test_the_docs_list_exactly_the_codes_that_errors_have():
    page = (PROJECT / "docs/errors.md").read_text(encoding="utf-8")
    assert codes_in_the_source() == set(re.findall(r"(?m)^\| `(\w+)` \|", page))
