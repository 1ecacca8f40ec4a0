"""A small Hub on loopback: what the real client needs to list, download, commit and tag."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from eurobench_dagster.files import files_in

LFS_FROM = 20_000  # bytes


@dataclass
class Repo:
    commits: dict  # sha -> {path: bytes}
    head: str
    private: bool = False
    gated: bool = False
    tags: dict = field(default_factory=dict)

    @property
    def files(self):
        return self.commits[self.head]

    def commit(self, files):
        self.head = hashlib.sha1(f"{self.head}{len(self.commits)}".encode()).hexdigest()
        self.commits[self.head] = files


def _blob_id(data):
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()


class HubServer:
    def __init__(self):
        self.repos, self.objects = {}, {}
        self.requests = []  # (method, path, headers)
        self.faults = []  # [method, part of the path, fault, times]; a fault is "cut" or (status, headers)
        self.busy = self.most_busy = 0
        self.delay = 0
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"hub": self}))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def serve(self, mirror, config):
        """Serves each repository of a mirror at its pinned revision."""
        for source in (source for benchmark in config.benchmarks.values() for source in benchmark.sources):
            if (folder := mirror / source.repo).is_dir() and source.repo not in self.repos:
                sha = source.revision or "1" * 40
                self.repos[source.repo] = Repo(
                    {sha: {path: (folder / path).read_bytes() for path in files_in(folder)}}, sha
                )

    def fail(self, method, part, fault, times=1):
        self.faults.append([method, part, fault, times])

    def asked(self, part, method=None):
        return [request for request in self.requests if part in request[1] and method in (None, request[0])]


class _Handler(BaseHTTPRequestHandler):
    hub: HubServer

    def log_message(self, *_):
        pass

    def _send(self, status, body=b"", headers=(), cut=False):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data[: len(data) // 2] if cut else data)

    def _handle(self):
        hub, path = self.hub, unquote(urlsplit(self.path).path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with hub._lock:
            hub.requests.append((self.command, path, dict(self.headers)))
            due = next(
                (fault for fault in hub.faults if fault[0] in (self.command, "*") and fault[1] in path and fault[3]),
                None,
            )
            if due:
                due[3] -= 1
            hub.busy += 1
            hub.most_busy = max(hub.most_busy, hub.busy)
        threading.Event().wait(hub.delay)
        with hub._lock:
            hub.busy -= 1
        if due and due[2] != "cut":
            return self._send(due[2][0], {"error": "planted"}, due[2][1])
        if match := re.fullmatch(r"(?:/api)?/datasets/([^/]+/[^/]+?)(?:\.git)?(?:/(.*))?", path):
            if (repo := hub.repos.get(match[1])) is None:
                return self._send(404, {}, {"X-Error-Code": "RepoNotFound"})
            return self._in_repo(match[1], repo, match[2] or "revision/main", body, cut=bool(due))
        if path == "/api/repos/create":
            asked = json.loads(body)
            name, private = f"{asked['organization']}/{asked['name']}", asked.get("visibility") == "private"
            hub.repos[name] = Repo({"0" * 40: {".gitattributes": b""}}, "0" * 40, private=private)
            return self._send(200, {"url": f"{hub.url}/datasets/{name}"})
        if path.startswith("/lfs/"):
            hub.objects[path.removeprefix("/lfs/")] = body
        return self._send(200 if path == "/api/validate-yaml" or path.startswith("/lfs/") else 404, {})

    do_GET = do_HEAD = do_POST = do_PUT = _handle

    def _in_repo(self, name, repo, route, body, cut):
        action, revision, path = [*route.split("/", 2), ""][:3]
        if action == "info":
            objects = [
                {**entry, "actions": {"upload": {"href": f"{self.hub.url}/lfs/{entry['oid']}"}}}
                for entry in json.loads(body)["objects"]
            ]
            return self._send(200, {"objects": objects})
        if (sha := repo.head if revision == "main" else revision) not in repo.commits:
            return self._send(404, {}, {"X-Error-Code": "RevisionNotFound"})
        files = repo.commits[sha]
        match action:
            case "revision":
                siblings = [_sibling(path, data) for path, data in files.items()]
                self._send(200, {"id": name, "sha": sha, "private": repo.private, "siblings": siblings})
            case "resolve" if repo.gated:
                self._send(403, {}, {"X-Error-Code": "GatedRepo"})
            case "resolve" if path not in files:
                self._send(404, {}, {"X-Error-Code": "EntryNotFound"})
            case "resolve":
                start = int(re.search(r"\d+", self.headers.get("Range", "0"))[0])
                headers = {"X-Repo-Commit": sha, "ETag": f'"{_blob_id(files[path])}"'}
                self._send(206 if start else 200, files[path][start:], headers, cut)
            case "preupload":
                modes = [
                    {
                        "path": file["path"],
                        "uploadMode": "lfs" if file["size"] >= LFS_FROM else "regular",
                        "shouldIgnore": False,
                    }
                    for file in json.loads(body)["files"]
                ]
                self._send(200, {"files": modes})
            case "commit":
                repo.commit(self._changed(files, body))
                self._send(
                    200, {"commitUrl": f"{self.hub.url}/datasets/{name}/commit/{repo.head}", "commitOid": repo.head}
                )
            case "tag":
                tag = json.loads(body)["tag"]
                status = 409 if tag in repo.tags else 200
                repo.tags.setdefault(tag, sha)
                self._send(status, {})

    def _changed(self, files, body):
        files = dict(files)
        for line in map(json.loads, body.splitlines()):
            value = line["value"]
            if line["key"] == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif line["key"] == "lfsFile":
                files[value["path"]] = self.hub.objects[value["oid"]]
            elif line["key"] == "deletedFile":
                del files[value["path"]]
        return files


def _sibling(path, data):
    if len(data) < LFS_FROM:
        return {"rfilename": path, "blobId": _blob_id(data)}
    lfs = {"size": len(data), "sha256": hashlib.sha256(data).hexdigest(), "pointerSize": 130}
    return {"rfilename": path, "blobId": "f" * 40, "lfs": lfs}
