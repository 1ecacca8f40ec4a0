"""A model served on loopback, with the routes of vLLM and of Anthropic. It knows a release's answers.

It sees only what a back end sends, so a prompt that was cut or mixed up gets a wrong answer. Its tokens are bytes.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from eurobench_dagster.harness.runtime.spec import LETTERS


class ModelServer(ThreadingHTTPServer):
    def __init__(self, rows):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.rows = rows
        self.asked = []  # the body of each request to the model

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def right_answers(self, prompt):
        """For the prompt's last question: the reply, and what may rightly follow the prompt."""
        row = max(self.rows, key=lambda row: prompt.rfind(row["question"]))
        if row["question"] not in prompt:
            return "What is the question?", []
        if "choices" not in row:
            return rf"<think>\boxed{{-1}}?</think> So $\boxed{{{row['answer']}}}$.", []
        text, shown = row["choices"][row["answer"]], prompt.rpartition(row["question"])[2]
        letters = [letter for letter in LETTERS if f"\n{letter}. {text}\n" in shown]
        return f"Options A and C are tempting.\n\n**{''.join(letters)}**", letters or [text]

    def complete(self, body):
        (tokens,) = body["prompt"]
        prompt = bytes(tokens).decode(errors="replace")
        reply, endings = self.right_answers(prompt)
        if not body.get("echo"):
            return {"choices": [{"index": 0, "text": reply}]}
        scores = [-0.001 if prompt.endswith(tuple(f": {end}" for end in endings)) else -9.0] * (len(tokens) + 1)
        logprobs = {"token_logprobs": scores, "top_logprobs": [{"": 0.0}] * len(scores)}
        return {"choices": [{"index": 0, "logprobs": logprobs}]}

    def answer(self, path, body):
        """The response's JSON, or None for a bad request."""
        if path == "/tokenizer_info":
            return {"eos_token": "\0"}
        if path == "/tokenize":
            return {"tokens": list(body["prompt"].encode())}
        self.asked.append(body)
        if path == "/v1/completions":
            return self.complete(body)
        content = body["messages"][-1]["content"]
        if path == "/v1/chat/completions":
            return {"choices": [{"index": 0, "message": {"content": self.right_answers(content)[0]}}]}
        if all(isinstance(stop, str) and stop.strip() for stop in body["stop_sequences"]):
            return {"content": [{"text": self.right_answers(content[0]["text"])[0]}]}
        return None


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self.server.answer(self.path, json.loads(body or "{}"))
        self.send_response(200 if answer else 400)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_GET = do_POST

    def log_message(self, *_):
        pass
