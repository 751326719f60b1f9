"""A published page in real Firefox. Playwright drives only its own build, so the page reports."""

import json
import os
import queue
import shutil
import signal
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
PREFERENCES = {
    "dom.webgpu.enabled": True,
    "gfx.webgpu.ignore-blocklist": True,  # which has the software adapter on it
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.proxy.type": 1,  # whatever else Firefox asks for by itself ends at our own server
}
RUNNER = """<script type="module">
const errors = [];
console.error = (error) => errors.push(String(error));
addEventListener("error", ({ message }) => errors.push(message));
const frame = () => new Promise(requestAnimationFrame);
async function until(condition) {
  while (!condition()) {
    const why = document.getElementById("why").textContent;
    if (errors.length || /WebGPU,|was lost/.test(why)) throw new Error(errors + why);
    await frame();
  }
}
const result = await (async () => { %s })().catch((error) => errors.push(String(error)));
parent.postMessage(JSON.stringify({ result, errors }), "*");
</script>"""
# A published page may make no requests, so it sits in a frame of one that passes its report on.
RELAY = '<script>onmessage = ({ data }) => fetch("/", { method: "POST", body: data })</script>'


def in_firefox(page, link, script, size, profile):
    """What a script returns. It may await `frame()` and `until(condition)`."""
    reports = queue.Queue()
    frame = f'{RELAY}<iframe src="/page#{link}" width="{size[0]}" height="{size[1]}"></iframe>'
    pages = {"/": frame.encode(), "/page": page.read_bytes() + (RUNNER % script).encode()}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in pages else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(pages.get(self.path, b""))

        def do_POST(self):
            if self.path == "/":
                reports.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        settings = dict(PREFERENCES)
        for scheme in ("http", "ssl"):
            settings[f"network.proxy.{scheme}"] = "127.0.0.1"
            settings[f"network.proxy.{scheme}_port"] = server.server_port
        profile.mkdir()
        lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in settings.items())
        (profile / "user.js").write_text("\n".join(lines))
        address = f"http://127.0.0.1:{server.server_port}/"
        command = [FIREFOX, "--headless", "--no-remote", "--profile", profile, address]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, process_group=0, **quiet) as browser:
            try:
                report = reports.get(timeout=120)
            finally:
                os.killpg(browser.pid, signal.SIGKILL)
                server.shutdown()
    assert not report["errors"], report["errors"]
    return report["result"]
