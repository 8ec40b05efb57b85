"""Which device to compute on, and at what precision."""

import torch

from rirl.agents.specs.errors import InputError, unknown

DEFAULT_THREADS = torch.get_num_threads()
"""One a core, noted before any job changes it."""


def pick_device(name: str = "auto") -> torch.device:
    """CUDA, then MPS, then the CPU, unless `name` says which."""
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if name == "auto":
        name = next(kind for kind, found in present.items() if found)
    if name not in present:
        raise unknown("device", name, ["auto", *present])
    if not present[name]:
        raise InputError(f"torch finds no {name} device on this machine")
    # cuDNN's defaults vary from run to run, and round inputs more coarsely than a faint attack.
    torch.backends.cudnn.deterministic, torch.backends.cudnn.allow_tf32 = True, False
    return torch.device(name)


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has bfloat16 arithmetic. Emulating it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())
