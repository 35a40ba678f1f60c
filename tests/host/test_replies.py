"""The conformance suite's fuzz again, with no process, so that it can afford many more seeds."""

import io
import random

import msgspec

from conformance.scenarios.fuzz import check_sound, mutated
from pipeocr_host import OcrError, replies
from pipeocr_protocol import DEFAULT_LIMITS, Request, framing

REQUEST = Request(id=1, limits=DEFAULT_LIMITS)


def outcome(seed):
    chance = random.Random(seed)
    step = mutated(chance)
    data = step.get("json_text", step.get("text")).replace('"$ID"', "    1").encode("latin-1")
    pipe = io.BytesIO(data if step["do"] == "write" else framing.header(len(data), 0) + data)

    def read(size):
        if chunk := pipe.read(chance.randint(1, size)):
            return chunk
        raise EOFError

    try:
        reply = replies.decode(replies.read_frame(read, lambda: REQUEST), REQUEST)
    except EOFError:
        return "cut short"
    except OcrError as error:
        return error.code
    check_sound(msgspec.json.decode(msgspec.json.encode(reply.result)))
    return "sound"


def test_a_mutated_reply_is_sound_or_refused():
    assert set(map(outcome, range(5000))) == {"sound", "protocol_violation", "cut short"}
