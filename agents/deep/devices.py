"""Which device to compute on, and at what precision."""

import logging
from functools import cache

import torch

from rirl.agents.specs.errors import InputError, unknown

DEFAULT_THREADS = torch.get_num_threads()
"""One a core, noted before any job changes it."""
ACCELERATORS = ("cuda", "mps")


def is_present(kind: str) -> bool:
    return bool(torch.get_device_module(kind).is_available())


def run_kernels(kind: str) -> None:
    pixels = torch.ones(1, 1, 2, 2, device=kind)
    row = torch.conv2d(pixels, pixels).relu().flatten(1)
    (row @ row).item()  # a kernel's failure shows only when its result is read


@cache
def fault_of(kind: str) -> str:
    """Why a device that torch finds cannot compute, such as a card too old for this build."""
    try:
        run_kernels(kind)
    except Exception as error:  # noqa: BLE001 - drivers fail with errors of many types
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        return f"torch finds a {kind} device, but cannot run on it: {cause}"
    return ""


def faults() -> list[str]:
    return [fault for kind in ACCELERATORS if is_present(kind) and (fault := fault_of(kind))]


@cache
def best_device() -> str:
    for fault in faults():
        logging.getLogger(__name__).warning(fault)
    return next((kind for kind in ACCELERATORS if is_present(kind) and not fault_of(kind)), "cpu")


def pick_device(name: str = "auto") -> torch.device:
    """The first of CUDA, MPS and the CPU that can run a kernel, unless `name` says which."""
    if name == "auto":
        name = best_device()
    elif name in ACCELERATORS:
        if not is_present(name):
            raise InputError(f"torch finds no {name} device on this machine")
        if fault := fault_of(name):
            raise InputError(fault)
    elif name != "cpu":
        raise unknown("device", name, ["auto", "cpu", *ACCELERATORS])
    # cuDNN's defaults vary from run to run, and round inputs more coarsely than a faint attack.
    torch.backends.cudnn.deterministic, torch.backends.cudnn.allow_tf32 = True, False
    return torch.device(name)


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has bfloat16 arithmetic. Emulating it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())
