"""The peers of the local benchmarks. Each is timed in a fresh process, loading included."""

import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.benchmarks.harness import CLOCKS
from tests.benchmarks.local_work import NEW_TOKENS, SYSTEM, conversations


def rate(peer, path, count, turns, threads, *, subset=None, clock="wall", **settings):
    """Generated tokens a second. On a subset, the time after loading is scaled up to the whole."""
    timed = min(subset or count, count)
    job = {"path": str(path), "count": timed, "turns": turns, "threads": threads, **settings}
    python = os.environ.get("HOLDFAST_LOCAL_PEER_PYTHON", sys.executable)
    start = CLOCKS[clock]()
    with subprocess.Popen(
        [python, "-m", "tests.benchmarks.local_peers", peer, clock, json.dumps(job)],
        cwd=Path(__file__).parents[2],
        stdout=subprocess.PIPE,
        env={**os.environ, "HF_HUB_OFFLINE": "1", "TRANSFORMERS_VERBOSITY": "error"},
    ) as process:
        tokens, working = json.loads(process.stdout.readline())
        loading = CLOCKS[clock]() - start - working
    scale = count / timed * settings.get("every", 1)
    return tokens * scale / (loading + working * scale)


def _talk(users, answer):
    """`answer` gives (text, tokens) for the messages so far."""
    messages, total = [{"role": "system", "content": SYSTEM}], 0
    for user in users:
        messages.append({"role": "user", "content": user})
        text, tokens = answer(messages)
        messages.append({"role": "assistant", "content": text})
        total += tokens
    return total


def _completion(body):
    return body["choices"][0]["message"]["content"], body["usage"]["completion_tokens"]


def _context(turns):
    return 256 * (2 + turns * (NEW_TOKENS + 40) // 256)


def chat_loop(work, path, threads):
    from llama_cpp import Llama

    model = Llama(
        path,
        n_ctx=_context(len(work[0])),
        n_threads=threads,
        n_threads_batch=threads,
        n_gpu_layers=-1,
        verbose=False,
    )

    def answer(messages):
        return _completion(
            model.create_chat_completion(messages, max_tokens=NEW_TOKENS, temperature=0)
        )

    yield
    yield sum(_talk(users, answer) for users in work)


def server(work, path, threads, slots, flash):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [os.environ["HOLDFAST_LLAMA_SERVER"], "-m", path, "--host", "127.0.0.1"]
    numbers = {"--port": port, "-np": slots, "-c": slots * _context(len(work[0])), "-t": threads}
    command += [str(part) for pair in numbers.items() for part in pair] + ["-fa", flash]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def answer(messages):
        body = json.dumps({"messages": messages, "max_tokens": NEW_TOKENS, "temperature": 0})
        address = f"http://127.0.0.1:{port}/v1/chat/completions"
        request = urllib.request.Request(
            address, body.encode(), {"Content-Type": "application/json"}
        )
        with opener.open(request) as response:
            return _completion(json.load(response))

    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        while True:
            assert process.poll() is None, f"llama-server ended: {command}"
            try:
                opener.open(f"http://127.0.0.1:{port}/health").close()
                break
            except OSError:
                time.sleep(0.05)
        yield
        with ThreadPoolExecutor(slots) as pool:
            yield sum(pool.map(lambda users: _talk(users, answer), work))
    finally:
        process.kill()
        process.wait()


def generate(work, path, threads, batch, continuous=False, every=1):
    """With `every`, only the middle turn of so many is answered, and the rest get a stock reply.

    `generate` keeps nothing between turns, so a turn's cost depends only on the history's length.
    """
    import torch
    import transformers

    transformers.logging.disable_progress_bar()
    torch.set_num_threads(threads)
    device, dtype = (
        ("cuda", torch.bfloat16) if torch.cuda.is_available() else ("cpu", torch.float32)
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(path, padding_side="left")
    model = transformers.AutoModelForCausalLM.from_pretrained(path, dtype=dtype).to(device)
    end = tokenizer.eos_token_id
    greedy = {"max_new_tokens": NEW_TOKENS, "do_sample": False, "eos_token_id": end}

    stock = tokenizer.decode(tokenizer.encode(SYSTEM)[:NEW_TOKENS])

    def padded(chats):
        inputs = tokenizer.apply_chat_template(
            chats, add_generation_prompt=True, padding=True, return_tensors="pt"
        ).to(device)
        return model.generate(**inputs, **greedy)[:, inputs["input_ids"].shape[1] :].tolist()

    def paged(chats):
        prompts = tokenizer.apply_chat_template(chats, add_generation_prompt=True)["input_ids"]
        pages = batch * _context(len(work[0])) // 64
        made = model.generate_batch(
            prompts,
            transformers.GenerationConfig(**greedy),
            transformers.ContinuousBatchingConfig(
                page_size=64, num_blocks=pages, max_batch_tokens=512
            ),
            persistent_manager=True,
        )
        replies = {tuple(each.prompt_ids): each.generated_tokens for each in made.values()}
        return [replies[tuple(prompt)] for prompt in prompts]

    yield
    total = 0
    for start in range(0, len(work), batch):
        chats = [[{"role": "system", "content": SYSTEM}] for _ in work[start : start + batch]]
        for turn, users in enumerate(zip(*work[start : start + batch], strict=True)):
            for chat, user in zip(chats, users, strict=True):
                chat.append({"role": "user", "content": user})
            if turn % every != every // 2:
                for chat in chats:
                    chat.append({"role": "assistant", "content": stock})
                continue
            for chat, row in zip(chats, (paged if continuous else padded)(chats), strict=True):
                total += row.index(end) + 1 if end in row else len(row)
                text = tokenizer.decode(row, skip_special_tokens=True)
                chat.append({"role": "assistant", "content": text})
    yield total


if __name__ == "__main__":
    now, job = CLOCKS[sys.argv[2]], json.loads(sys.argv[3])
    peer = {each.__name__: each for each in (chat_loop, server, generate)}[sys.argv[1]]
    # A peer yields once when it has loaded, and then its count of generated tokens.
    stages = peer(conversations(job.pop("count"), job.pop("turns")), **job)
    next(stages)
    began = now()
    print(json.dumps([next(stages), now() - began]), flush=True)
    stages.close()
    # transformers' continuous batching leaves a thread running.
    os._exit(0)
