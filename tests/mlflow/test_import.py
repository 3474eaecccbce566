"""`reprise import mlflow`, from the real server behind a proxy that has TLS and a password."""

import base64
import json
import math
import ssl
import subprocess
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from mlflow.entities import Metric, Param, RunTag
from servers import WithReprise, real_mlflow

from scripts import seen


class Proxy(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))) or None
        self.server.credentials.append(self.headers["Authorization"])
        if self.headers["Authorization"] != f"Basic {base64.b64encode(b'me:secret').decode()}":
            return self.send_error(401)
        # Short pages, and only this test's experiment.
        path = self.path.removeprefix("/behind").replace("=25000", "=40")
        if body:
            only = {"filter": "name = 'old'"} if "experiments" in path else {}
            body = json.dumps(json.loads(body) | {"max_results": 2} | only).encode()
        if self.server.interrupts(path):
            return self.server.importer.kill()
        if self.server.refuses(path):
            return self.send_error(404)
        request = urllib.request.Request(
            real_mlflow() + path, body, {"Content-Type": "application/json"}
        )
        with urllib.request.urlopen(request) as reply:
            self.send_response(200)
            self.send_header("Content-Length", reply.headers["Content-Length"])
            self.end_headers()
            self.wfile.write(reply.read())

    do_POST = do_GET

    def log_message(self, *_):
        pass


class Import(WithReprise):
    def start_proxy(self):
        self.pem = str(self.reprise.folder / "proxy.pem")
        certify = [
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "ed25519",
            "-nodes",
            "-subj",
            "/CN=proxy",
            "-addext",
        ]
        certify += ["subjectAltName=IP:127.0.0.1", "-keyout", self.pem, "-out", self.pem]
        subprocess.run(certify, check=True, capture_output=True)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.pem)
        self.proxy = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Proxy))
        self.proxy.socket = tls.wrap_socket(self.proxy.socket, server_side=True)
        self.proxy.credentials = []
        self.proxy.handle_error = lambda *_: None  # Clients hang up on purpose.
        threading.Thread(target=self.proxy.serve_forever).start()
        self.addCleanup(self.proxy.shutdown)

    def copy(self, interrupts=lambda path: False, refuses=lambda path: False, **variables):
        url = f"https://127.0.0.1:{self.proxy.server_port}/behind/"
        env = self.reprise.env | {f"MLFLOW_TRACKING_{k}": v for k, v in variables.items()}
        self.proxy.interrupts, self.proxy.refuses = interrupts, refuses
        self.proxy.importer = subprocess.Popen(
            [self.reprise.program, "import", "mlflow", url],
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        return self.proxy.importer.communicate()[0]

    def everything(self, url):
        self.use(url)
        experiment = self.client.get_experiment_by_name("old")
        read = [experiment.tags]
        for run in self.client.search_runs([experiment.experiment_id]):
            info, about = run.info, seen(run.info.run_id)
            about["tags"] = {k: v for k, v in about["tags"].items() if ".imported." not in k}
            times = [p.timestamp for p in self.client.get_metric_history(info.run_id, "a b/ü")]
            read.append((about, info.start_time, info.end_time, times))
        return read

    def test_it_is_interrupted_and_repeated_without_loss_or_duplicates(self):
        self.use(real_mlflow())
        source = self.client
        old = source.create_experiment("old", tags={"team": "vision"})
        ids = [source.create_run(old, 1000 * (i + 1)).info.run_id for i in range(5)]
        values = [math.nan, math.inf, -math.inf, *range(97)]
        for run, status in zip(ids, ["FINISHED", "FAILED", "KILLED", None], strict=False):
            points = [Metric("a b/ü", value, 5000 + i, i // 2) for i, value in enumerate(values)]
            tags = [RunTag("mlflow.parentRunId", ids[2]), RunTag("mlflow.note.content", "Why")]
            source.log_batch(run, points, [Param("lr", "1e-3")], tags * (run != ids[2]))
            if status:
                source.set_terminated(run, status, 9000)
        source.delete_run(ids[4])

        self.start_proxy()
        self.assertIn("SSL server verification failed", self.copy())
        own_token = self.copy(SERVER_CERT_PATH=self.pem, TOKEN=self.gateway.token)
        self.assertIn("set MLFLOW_TRACKING_TOKEN", own_token)
        self.copy(INSECURE_TLS="true", TOKEN="theirs")
        self.assertEqual(self.proxy.credentials, [None, "Bearer theirs"])

        access = {"SERVER_CERT_PATH": self.pem, "USERNAME": "me", "PASSWORD": "secret"}
        self.copy(lambda path: ids[1] in path and "page_token" in path, **access)
        self.assertEqual(len(self.reprise.points("2", "a b/ü")), 40)
        report = self.copy(refuses=lambda path: ids[1] in path, **access)
        self.assertRegex(report, f"(?s)cannot copy run .{ids[1]}.*2 runs with 200 points; 1 were")
        self.assertIn("1 runs with 100 points; 3 were here", self.copy(**access))
        self.assertEqual(self.everything(self.gateway.url), self.everything(real_mlflow()))
        self.assertEqual(self.reprise.points("1", "a b/ü")[1]["value"], "inf")
        self.assertEqual(self.reprise.show("4")["quiet_since"], 5.099)

        source.log_metric(ids[3], "a b/ü", 7, 6000, 50)
        source.set_terminated(ids[3])
        self.assertIn("; 3 were here", self.copy(**access))
        self.assertEqual(self.everything(self.gateway.url), self.everything(real_mlflow()))

        source.delete_run(ids[2])
        self.copy(**access)
        self.use(self.gateway.url)
        self.assertEqual(self.client.get_parent_run("1").info.run_id, "3")
