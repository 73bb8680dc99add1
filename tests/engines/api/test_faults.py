import json
import time
from email.utils import formatdate

import pytest

from studio.engines.api.faults import FaultKind, fault_in
from studio.engines.api.retries import Retries

QUOTA = "You exceeded your current quota, please check your plan and billing details."


def said(message, **fields):
    return {"error": {"message": message, **fields}}


def gemini(quota_id):
    details = [{"violations": [{"quotaId": quota_id}]}]
    return [said(f"{QUOTA}\nPlease retry in 33.8s.", code=429, details=details)]


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [
        (429, said(QUOTA, code="insufficient_quota"), FaultKind.CREDIT),
        (429, gemini("GenerateRequestsPerDayPerProjectPerModel-FreeTier"), FaultKind.CREDIT),
        (429, gemini("GenerateContentPaidTierInputTokensPerModelPerMinute"), FaultKind.BUSY),
        (402, said("Insufficient Balance"), FaultKind.CREDIT),
        (400, said("Your credit balance is too low to access the API."), FaultKind.CREDIT),
        (200, said("Insufficient credits", code=402), FaultKind.CREDIT),
        (200, said("Slow down", code=429), FaultKind.BUSY),
        (400, [said("API key not valid. Please pass a valid API key.")], FaultKind.KEY),
        (401, {"message": "Unauthorized"}, FaultKind.KEY),
        (403, said("Your input was flagged for harassment"), FaultKind.FILTERED),
        (400, said("The response was filtered", code="content_filter"), FaultKind.FILTERED),
        (404, said("No such deployment", code="DeploymentNotFound"), FaultKind.MODEL),
        (404, said("model: claude-x", type="not_found_error"), FaultKind.MODEL),
        (404, said('model "x" not found, try pulling it first'), FaultKind.MODEL),
        (400, said("Model Not Exist"), FaultKind.MODEL),
        (400, said("x/y is not a valid model ID"), FaultKind.MODEL),
        (404, {"detail": "Not Found"}, FaultKind.ADDRESS),
        (200, {"error": "Unexpected endpoint or method. (POST /chat)"}, FaultKind.ADDRESS),
        (400, said("prompt is too long: 208310 tokens > 200000 maximum"), FaultKind.OVERFLOW),
        (400, said("the request exceeds the available context size"), FaultKind.OVERFLOW),
        (
            429,
            said("Request too large for gpt-4o on tokens per min (TPM)"),
            FaultKind.OVER_RATE_LIMIT,
        ),
        (400, said("roles must alternate"), FaultKind.REJECTED),
        (529, said("Overloaded"), FaultKind.UNAVAILABLE),
        (500, "oops", FaultKind.SERVER),
    ],
)
def test_each_providers_wording_is_understood(status, body, kind):
    assert fault_in(status, json.dumps(body).encode(), {}).kind is kind


@pytest.mark.parametrize(
    ("headers", "message", "seconds"),
    [
        ({"retry-after": "7"}, "", 7),
        ({"retry-after-ms": "250", "retry-after": "1"}, "", 0.25),
        ({"retry-after": "-3"}, "", 0),
        ({"retry-after": "nan"}, "", None),
        ({"retry-after": "soon"}, "Please try again in 1.5s.", 1.5),
    ],
)
def test_the_wait_that_a_server_asks_for_is_read(headers, message, seconds):
    assert fault_in(429, json.dumps(said(message)).encode(), headers).wait == seconds


def test_retry_after_may_be_a_date():
    headers = {"retry-after": formatdate(time.time() + 3600, usegmt=True)}
    assert fault_in(429, b"", headers).wait == pytest.approx(3600, abs=60)


def test_waits_are_spread_bounded_and_never_shorter_than_asked():
    plain = [Retries().wait(fault_in(500, b"", {}), 11) for _ in range(50)]
    asked = [Retries().wait(fault_in(429, b"", {"retry-after": "9"}), 1) for _ in range(50)]
    assert len(set(plain)) == len(set(asked)) == 50
    assert max(plain) <= Retries().longest_wait
    assert min(asked) >= 9
