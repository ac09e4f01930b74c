"""The known differences. Each rewrites a reply, of either server, so as to hide just that one.

`docs/differential.md` lists them under the same names.
"""

import json
import re


def managed_fields(reply):
    body = reply["body"]
    if isinstance(body, list):
        objects = [event["object"] for event in body]
    else:
        objects = [body, *(body.get("items") or ())] if isinstance(body, dict) else []
    for obj in objects:
        obj.get("metadata", {}).pop("managedFields", None)


def quoted_documents(reply):
    _rewrite(reply, r'(?s)Invalid value: "(\{.*\}|map\[.*\])": ', "Invalid value: DOCUMENT: ")


def pod_spec_diff(reply):
    _rewrite(reply, r"(?s)(if it was previously negative\)).*", r"\1")


def job_template(reply):
    _rewrite(
        reply, r'Invalid value: \{.*"[Ss]pec":.*\}: field is immutable', "TEMPLATE is immutable"
    )


def wrong_type_wording(reply):
    _rewrite(reply, "(list element types are not identical).*", r"\1")
    if 'Invalid value: \\"map[' in json.dumps(_causes(reply)):
        wordings = "cannot restore|unrecognized type|cannot convert|can't convert|json: cannot unm"
        _rewrite(reply, f"({wordings}).*", "WRONG TYPE")
    _rewrite(reply, r"(json: cannot unmarshal .* struct field \S+ of type ).*", r"\1TYPE")


def repeated_causes(reply):
    if causes := _causes(reply):
        causes[:] = {json.dumps(cause, sort_keys=True): cause for cause in causes}.values()


def advisory_warnings(reply):
    kept = ("unknown field", "ownerReferences contains duplicate")
    reply["warnings"] = [text for text in reply["warnings"] if any(part in text for part in kept)]


KNOWN = (
    managed_fields,
    advisory_warnings,
    repeated_causes,
    pod_spec_diff,
    job_template,
    wrong_type_wording,
    quoted_documents,
)


def _causes(reply):
    body = reply["body"]
    return body.get("details", {}).get("causes", []) if isinstance(body, dict) else []


def _rewrite(reply, pattern, replacement):
    status = reply["body"]
    if reply["code"] < 400 or not isinstance(status, dict):
        return
    for cause in _causes(reply):
        before, cause["message"] = cause["message"], re.sub(pattern, replacement, cause["message"])
        status["message"] = status["message"].replace(before, cause["message"])
    if not _causes(reply):
        status["message"] = re.sub(pattern, replacement, status["message"])
