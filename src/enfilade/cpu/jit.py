"""Just-in-time compilation. A shader goes in, and a function for Python to call comes out.

LLVM optimises the translator's IR and emits machine code, which is cached on disk.
"""

import ctypes
import hashlib
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import llvmlite
import llvmlite.binding as llvm

from enfilade.disk_cache import DiskCache
from enfilade.gpu.forks import fork_safe_lock

if TYPE_CHECKING:
    from enfilade.cpu.translator import Slot

ON_DISK = DiskCache("shaders", most=2000)  # of about 10 kB each
_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_uint32, ctypes.c_uint32)


_compiling = fork_safe_lock()  # held while LLVM is in use, since a fork must not copy it halfway


@lru_cache(maxsize=32)  # a job keeps its own, and the others are quickly read from the disk
def kernel(shader: str, slots: "tuple[Slot, ...]", is_vectorised: bool = False) -> Any:
    """It takes the address of its table of bindings and a range of threads, and frees the GIL."""
    with _compiling:
        inputs = shader, slots, is_vectorised, _fingerprint()
        name = hashlib.sha256(repr(inputs).encode()).hexdigest()
        recalled = ON_DISK.recall(name)
        machine_code = recalled or _compiled(shader, slots, is_vectorised)
        function = _loaded(machine_code)
    if not recalled:  # without our lock: a fork takes the file locks' own lock first, then ours
        ON_DISK.keep(name, machine_code)
    return function


def _loaded(machine_code: bytes) -> Any:
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _this_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(machine_code))
    engine.finalize_object()
    function: Any = _SIGNATURE(engine.get_function_address("main"))
    function.engine = engine  # the code lives as long as this does
    return function


def _compiled(shader: str, slots: "tuple[Slot, ...]", is_vectorised: bool) -> bytes:
    from enfilade.cpu.translator import translate  # not needed when all is in the cache

    machine = _this_machine()
    # LLVM's shared context would keep every constant of every shader for ever.
    with (
        llvm.create_context() as context,
        llvm.parse_assembly(translate(shader, slots, is_vectorised), context) as module,
    ):
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        with llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(2)) as builder:
            builder.getModulePassManager().run(module, builder)
        return machine.emit_object(module)


def _this_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    features = llvm.get_host_cpu_features().flatten()
    return target.create_target_machine(llvm.get_host_cpu_name(), features, jit=True)


@cache
def _fingerprint() -> tuple[str, ...]:
    """All that the machine code depends on, but for the shader."""
    folder = Path(__file__).parent
    files = sorted([*folder.glob("*.py"), *folder.glob("*.lark"), *folder.glob("wgsl/*.wgsl")])
    ours = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
    processor = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    return ours, llvmlite.__version__, llvm.get_process_triple(), *processor
