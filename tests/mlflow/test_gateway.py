"""What only Reprise does: its own runs, restarts, and refusals."""

import http.client
import json
import math
import os
import random
import re
import signal
import socket
import threading
from urllib.parse import urlsplit

import mlflow
from mlflow.entities import Metric
from mlflow.exceptions import MlflowException
from servers import WithReprise

from benchmarks.harness import ROOT

API = "/api/2.0/mlflow/"
FILES = "/api/2.0/mlflow-artifacts/artifacts/"


class Gateway(WithReprise):
    def send(self, method, path, body=None, token=None, **headers):
        """Unlike `requests`, this leaves the path as it is given."""
        connection = http.client.HTTPConnection(urlsplit(self.gateway.url).netloc)
        headers["Authorization"] = f"Bearer {token or self.gateway.token}"
        connection.request(method, path, json.dumps(body) if type(body) is dict else body, headers)
        reply = connection.getresponse()
        reply.body = reply.read()
        connection.close()
        return reply

    def test_own_runs_reach_pandas_and_keep_their_record(self):
        spec = ROOT / "examples/quickstart.yaml"
        for rate in (0.01, 0.002):
            self.reprise("submit", spec, "train.epochs=2", f"optimizer.lr={rate}", "tags=[x]", "-f")
        with mlflow.start_run():
            mlflow.log_metric("val/loss", 99)
        frame = mlflow.search_runs(order_by=["metrics.`val/loss` DESC"])
        self.assertEqual(list(frame.run_id), ["3", "2", "1"])
        self.assertEqual(list(frame["params.optimizer.lr"][1:]), ["0.002", "0.01"])
        self.assertEqual(
            frame["metrics.val/loss"][2], self.reprise.show("1")["metrics"]["val/loss"]
        )
        found = mlflow.search_runs(filter_string="params.optimizer.lr < 5e-3 and tags.x = ''")
        self.assertEqual(list(found.run_id), ["2"])
        self.assertEqual(
            [(p.step, p.value) for p in self.client.get_metric_history("1", "train/loss")],
            [(int(p["step"]), float(p["value"])) for p in self.reprise.points("1", "train/loss")],
        )
        for falsify in (
            lambda: self.client.log_metric("1", "val/loss", 0),
            lambda: self.client.log_param("1", "seed", 1),
            lambda: self.client.set_terminated("1", "FAILED"),
            lambda: mlflow.start_run("1"),
        ):
            self.assertRaisesRegex(MlflowException, "trained here", falsify)
        self.client.set_tag("1", "team", "vision")
        self.client.update_run("1", name="kept")
        self.assertRegex(
            self.reprise("list", "--where", "tags.team = vision"), "kept +succeeded.* team=vision"
        )

    def test_a_script_carries_on_across_restarts(self):
        run = self.client.create_run("0").info.run_id
        del os.environ["MLFLOW_HTTP_REQUEST_MAX_RETRIES"]
        logged, done = threading.Semaphore(0), threading.Event()
        steps = []

        def script():
            while not done.is_set():
                self.client.log_metric(run, "loss", 1, step=len(steps))
                steps.append(len(steps))
                logged.release()

        def goes_on():
            while logged.acquire(blocking=False):
                pass
            for _ in range(3):
                self.assertTrue(logged.acquire(timeout=120))

        thread = threading.Thread(target=script)
        thread.start()
        self.addCleanup(done.set)
        goes_on()
        os.kill(json.loads(self.reprise("server", "status", "--json"))["pid"], signal.SIGKILL)
        self.gateway.process.kill()
        self.gateway.process.wait()
        again = self.enterContext(self.reprise.ui())
        self.assertEqual((again.url, again.token), (self.gateway.url, self.gateway.token))
        goes_on()
        self.reprise("server", "stop")
        self.reprise("server", "start")
        goes_on()
        done.set()
        thread.join()
        self.assertEqual([p.step for p in self.client.get_metric_history(run, "loss")], steps)

    def test_the_token_changes_when_another_program_has_taken_the_port(self):
        self.gateway.process.terminate()
        self.assertEqual(self.gateway.process.wait(), 0)
        taken = socket.create_server(("127.0.0.1", urlsplit(self.gateway.url).port))
        with taken, self.reprise.ui() as again:
            self.assertNotEqual(again.token, self.gateway.token)

    def test_a_history_comes_whole_in_pages(self):
        run = self.client.create_run("0").info.run_id
        self.client.log_batch(run, [Metric("m", math.inf, 5, step) for step in range(2500)])
        points, token = [], ""
        while token is not None:
            query = f"run_id={run}&metric_key=m&max_results=700&page_token={token}"
            page = json.loads(self.send("GET", f"{API}metrics/get-history?{query}").body)
            points += [(point["step"], point["value"]) for point in page["metrics"]]
            token = page.get("next_page_token")
        self.assertEqual(points, [(step, "Infinity") for step in range(2500)])

    def test_a_metric_without_steps_is_plotted_in_the_order_of_logging(self):
        run = self.client.create_run("0").info.run_id
        losses = [float(i) for i in range(2500)]
        losses[1200], losses[1201] = 1e6, math.nan
        points = [Metric("loss", loss, 1000 + i, 0) for i, loss in enumerate(losses)]
        points += [Metric("late", 1, time, step) for time, step in enumerate((0, 0, 9), 1)]
        points.append(Metric("once", 1, 1, 0))
        self.client.log_batch(run, points)
        self.assertEqual({p.step for p in self.client.get_metric_history(run, "loss")}, {0})

        def plotted(metric, *options):
            [curve] = json.loads(self.reprise("plot", run, "-m", metric, "--json", *options))
            return "numbered" in curve, [tuple(bucket.values()) for bucket in curve["buckets"]]

        numbered, buckets = plotted("loss")
        self.assertTrue(numbered)
        self.assertEqual(buckets[0], (0, 2, 3, 0, 0, 2, 1))
        self.assertEqual(buckets[400], (1200, 1202, 3, 1, 1202, 1e6, 500601))
        self.assertEqual(buckets[833:], [(2499, 2499, 1, 0, 2499, 2499, 2499)])
        self.assertEqual(
            plotted("loss", "--min-step", 1201, "--max-step", 1202),
            (True, [(1201, 1201, 1, 1, "NaN", "NaN", "NaN"), (1202, 1202, 1, 0, 1202, 1202, 1202)]),
        )
        self.assertEqual(plotted("loss", "--min-step", 2500), (True, []))
        self.assertEqual(plotted("late", "--max-step", 5), (False, [(0, 0, 2, 0, 1, 1, 1)]))
        self.assertEqual(plotted("once"), (False, [(0, 0, 1, 0, 1, 1, 1)]))
        self.assertIn("in the order of logging", self.reprise("plot", run))

    def test_pages_follow_an_order_through_ties_and_gaps(self):
        draw, runs = random.Random(1), []
        for _ in range(120):
            start = draw.randint(1, 3)
            sizes = {"a": 2, "b": 5, "c": 60}
            values = {k: draw.randrange(n) for k, n in sizes.items() if draw.random() < 0.8}
            run = self.client.create_run("0", start).info.run_id
            self.client.log_batch(run, [Metric(k, v, 1, 0) for k, v in values.items()])
            runs.append((run, start, values))
        for size in (1, 2, 7, 7, 30, 30, 119, 120):
            signs = {key: draw.choice([1, -1]) for key in draw.sample("abcd", draw.randint(1, 4))}
            order = [f"metrics.{k} {'ASC' if sign > 0 else 'DESC'}" for k, sign in signs.items()]
            places = {
                run: [values[k] * sign if k in values else math.inf for k, sign in signs.items()]
                + [-start, -int(run)]
                for run, start, values in runs
            }
            found, token = [], ""
            while token is not None:
                page = self.client.search_runs(["0"], "", 1, size, order, token)
                found += [run.info.run_id for run in page]
                token = page.token
            self.assertEqual(found, sorted(places, key=places.get), order)

    def test_files_stay_inside_their_run_and_are_never_pages(self):
        run = self.client.create_run("0").info.run_id
        page = b"<script>alert(1)</script>" * 200_000
        self.assertEqual(self.send("PUT", f"{FILES}{run}/artifacts/a/page.html", page).status, 200)
        for path in ("../x", "a/%2e%2e/%2e%2e/x", "a", "a/page.html/x", "%00", "%ff", "x" * 256):
            self.assertEqual(self.send("PUT", f"{FILES}{run}/artifacts/{path}", b"x").status, 400)
        self.assertEqual(self.send("PUT", f"{FILES}99/artifacts/x", page).status, 404)
        reply = self.send("GET", f"{FILES}{run}/artifacts/a/page.html")
        self.assertEqual(reply.body, page)
        self.assertEqual(reply.headers["Content-Type"], "application/octet-stream")
        self.assertEqual(reply.headers["Content-Disposition"], "attachment")
        part = self.send("GET", f"{FILES}{run}/artifacts/a/page.html", Range="bytes=7-3000000")
        self.assertEqual(part.body, page[7:3000001])
        self.assertEqual(self.send("DELETE", f"{FILES}{run}/artifacts/a").status, 200)
        self.assertEqual(json.loads(self.reprise("files", run, "--json")), [])

    def routes(self):
        source = (ROOT / "client/gateway/mlflow/routes.cc").read_text()
        routes = re.findall(r'"(GET|POST|PATCH|DELETE) ([\w/-]+)"', source)
        self.assertGreater(len(routes), 30)
        return [(method, API + path) for method, path in routes]

    def test_every_route_needs_the_token(self):
        files = [(method, f"{FILES}1/artifacts/x") for method in ("GET", "PUT", "DELETE")]
        for method, path in self.routes() + files:
            self.assertEqual(self.send(method, path, token="wrong").status, 401, path)
            self.assertEqual(self.send(method, path, Origin="http://a.test").status, 403, path)

    def test_the_registry_and_tracing_say_that_they_are_left_out(self):
        for call in (
            self.client.search_registered_models,
            lambda: self.client.search_traces(["0"]),
        ):
            self.assertRaisesRegex(MlflowException, "without the model registry and tracing", call)
        self.assertEqual(self.send("POST", "/v1/traces", b"\xff").status, 404)

    def test_bad_input_is_never_a_server_error(self):
        draw = random.Random(1)
        run = self.client.create_run("0").info.run_id
        model = self.client.create_logged_model("0", "m", run).model_id
        odd = [
            None,
            True,
            -1,
            2**63,
            1e308,
            "",
            "x" * 9000,
            "\0",
            "NaN",
            "a = '",
            [],
            [[]],
            [1],
            {},
        ]
        pair = {"key": "k", "value": "1", "timestamp": 1, "step": 1, "model_id": model}
        good = pair | {"run_id": run, "experiment_id": "0", "experiment_ids": ["0"], "name": "n"}
        good |= {name: [pair] for name in ("metrics", "params", "tags", "models")}
        good |= {"status": "FAILED", "metric_key": "k", "filter": "tags.k = '1'", "new_name": "o"}
        others = ["order_by", "max_results", "page_token", "start_time", "end_time", "run_name"]
        others += ["datasets", "path", "view_type", "model_json", "source_run_id"]
        for method, path in self.routes():
            path = path.replace("ID", model)
            bodies = [b"{", b"[]", b'{"a":"\xff"}', b"[" * 100_000, b" " * (4 << 20)]
            for name in [*good, *others]:
                inner = [pair | {draw.choice(list(pair)): draw.choice(odd)}]
                bodies += [good | {name: value} for value in (draw.choice(odd), inner)]
            for body in bodies if method != "GET" else []:
                self.assertLess(self.send(method, path, body).status, 500, (path, str(body)[:999]))
            for name in [*good, *others] if method == "GET" else []:
                query = f"?run_id={run}&metric_key=k&{name}={draw.choice(['%ff', '-1', '..', ''])}"
                self.assertLess(self.send(method, path + query).status, 500, path + query)
            if path.endswith("runs/delete"):
                self.client.restore_run(run)
        self.assertIn("sound", self.reprise("check"))
