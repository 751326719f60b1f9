"""Formulas of three vec4s, worked out in each place where Enfilade works out an expression.

Each back end takes a tape of vec4s and (n, 3, 4) inputs, and gives (n, outputs, 4) values.
"""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

import numpy as np

from enfilade import web
from enfilade.cpu.runner import CpuRunner
from enfilade.gpu.descriptors import Buffer, ComputePipeline, Dispatch
from enfilade.gpu.runner import Runner
from enfilade.gpu.shaders import COMMON, generated, shader, wgsl
from enfilade.maths.tape import Body
from enfilade.maths.values import symbol
from enfilade.web.archive import Archive
from enfilade.web.portable import portable_js
from tests.support.browser import CHROMIUM, chromium
from tests.support.needs import require

A, B, C = (symbol(name, 4) for name in "abc")
NAMES = ["adapter", "machine code", "rough, high", "rough, low", "JavaScript", "browser"]

_DISPATCH = """async ([code, inputs, size]) => {
  window.device ??= await (await navigator.gpu.requestAdapter()).requestDevice();
  window.pipelines ??= {};
  pipelines[code] ??= await device.createComputePipelineAsync(
    { layout: "auto", compute: { module: device.createShaderModule({ code }) } });
  const { STORAGE, COPY_DST, COPY_SRC, MAP_READ } = GPUBufferUsage;
  const [given, found, read] = [
    { size: 4 * inputs.length, usage: STORAGE | COPY_DST },
    { size, usage: STORAGE | COPY_SRC },
    { size, usage: MAP_READ | COPY_DST },
  ].map((descriptor) => device.createBuffer(descriptor));
  device.queue.writeBuffer(given, 0, new Float32Array(inputs));
  const entries = [given, found].map((buffer, binding) => ({ binding, resource: { buffer } }));
  const layout = pipelines[code].getBindGroupLayout(0);
  const encoder = device.createCommandEncoder(), pass = encoder.beginComputePass();
  pass.setPipeline(pipelines[code]);
  pass.setBindGroup(0, device.createBindGroup({ layout, entries }));
  pass.dispatchWorkgroups(Math.ceil(inputs.length / 12 / 64));
  pass.end();
  encoder.copyBufferToBuffer(found, 0, read, 0, size);
  device.queue.submit([encoder.finish()]);
  await read.mapAsync(GPUMapMode.READ);
  return new Uint32Array(read.getMappedRange()).join();
}"""


def in_numpy(tape, inputs):
    outputs = tape.run(dict(zip("abc", inputs.swapaxes(0, 1), strict=True)))
    return np.stack([np.broadcast_to(output, (len(inputs), 4)) for output in outputs], axis=1)


def node_command(script, folder):
    """Runs a script in Node.js, beside a copy of the player's modules and of the translated one."""
    require(shutil.which("node"), "Node.js")
    player = shutil.copytree(Path(web.__file__).with_name("player"), folder / "player")
    (player / "portable.js").write_text(portable_js())
    (player / "package.json").write_text('{"type": "module"}')
    return ["node", shutil.copy(script, player)]


@contextmanager
def opened(name, folder):
    if name == "JavaScript":
        command, pipe = node_command(Path(__file__).with_suffix(".js"), folder), subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as node:
            yield partial(_in_node, node)
    elif name == "browser":
        require(CHROMIUM, "Chromium")
        (folder / "blank.html").write_text("")
        with chromium() as browser:
            page = browser.new_page()
            page.goto((folder / "blank.html").as_uri())
            yield partial(_in_browser, page)
    else:
        error = {"rough, high": 2.0**-23, "rough, low": -(2.0**-23)}.get(name, 0)
        yield partial(_on_runner, Runner() if name == "adapter" else CpuRunner(), error)


@cache
def _code(tape, error=0):
    """With an `error`, it stands for a GPU that is as far off as WGSL allows: 2.5 ulp or so."""
    names = {name: f"given[3u * id.x + {n}u]" for n, name in enumerate("abc")}
    statements, results = tape.wgsl(names)
    code = wgsl(*COMMON) + generated(
        "@group(0) @binding(0) var<storage> given: array<vec4f>;",
        "@group(0) @binding(1) var<storage, read_write> found: array<vec4f>;",
        "@compute @workgroup_size(64)",
        "fn main(@builtin(global_invocation_id) id: vec3u) {",
        "if 3u * id.x < arrayLength(&given) {",
        *statements,
        *(f"found[{len(results)}u * id.x + {n}u] = {name};" for n, name in enumerate(results)),
        "} }",
    )
    if not error:
        return code
    # The hash's division by 2²⁴ is exact on any device, as is a whole power of two.
    code = re.sub(r" / (?!16777216)", f" * {1 + error!r} / ", code)
    code = re.sub(r"\b(sqrt|log2|pow)\(", r"rough_\1(", code)
    return code + generated(
        f"fn rough_sqrt(x: T) -> T {{ return sqrt(x) * {1 + error!r}; }}",
        f"fn rough_log2(x: T) -> T {{ return log2(x) + {2 * error!r}; }}",
        f"fn rough_pow(x: T, y: T) -> T {{ return pow(x, y) * {1 + 4 * error!r}; }}",
    )


@cache
def _pipeline(code):
    return ComputePipeline(shader(code))


def _on_runner(runner, error, tape, inputs):
    pipeline = _pipeline(_code(tape, error))
    given = Buffer.of(inputs.astype(np.float32), "STORAGE")
    found = Buffer("STORAGE|COPY_SRC", 16 * len(inputs) * len(tape.outputs))
    group = pipeline.shader.bind(given=given, found=found)
    runner.run([Dispatch(pipeline, (group,), -(-len(inputs) // 64))])
    numbers = runner.read(found, np.float32, found.size // 4)
    return numbers.reshape(len(inputs), -1, 4).astype(float)


def _in_browser(page, tape, inputs):
    size = 16 * len(inputs) * len(tape.outputs)
    text = page.evaluate(
        f"(text) => ({_DISPATCH})(JSON.parse(text))",
        json.dumps([_code(tape), inputs.ravel().tolist(), size]),
    )
    words = np.array(text.split(","), np.uint32)
    return words.view(np.float32).reshape(len(inputs), -1, 4).astype(float)


class _Unlinked(Archive):
    """A loop's body is written in its place, and not among the archive's shared entries."""

    def plain(self, value):
        if isinstance(value, Body):
            return {"tape": self.plain(value.tape), "count": value.count}
        return super().plain(value)


def _in_node(node, tape, inputs):
    values = [dict(zip("abc", each, strict=True)) for each in inputs.tolist()]
    print(json.dumps({"tape": _Unlinked().plain(tape), "inputs": values}), file=node.stdin)
    node.stdin.flush()
    return np.array(json.loads(node.stdout.readline()), float)
