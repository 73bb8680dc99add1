"""Whether an installed engine runs, and on a GPU. As a script, it needs nothing but that engine."""

import ctypes
import sys
from pathlib import Path
from typing import Any


def load_backends(llama: Any) -> None:
    """A build may have a library for each kind of CPU and for the GPU, among which ggml picks."""
    folder = Path(llama.__file__).with_name("lib")
    if any(folder.glob("*ggml-cpu-*")):
        # A wheel has several copies of libggml. A symbol asked of libllama is from the one it uses.
        library = folder / ("ggml.dll" if sys.platform == "win32" else "libllama.so")
        ctypes.CDLL(str(library)).ggml_backend_load_all_from_path(bytes(folder))
    llama.llama_backend_init()


def best_device(torch: Any) -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def _finds_gpu(kind: str) -> bool:
    if kind == "gguf":
        import llama_cpp

        load_backends(llama_cpp)
        return bool(llama_cpp.llama_supports_gpu_offload())
    import torch

    device = best_device(torch)
    # A build with no code for this card finds it all the same, and fails only at its first sum.
    torch.ones(2, device=device).sum().item()
    return device != "cpu"


if __name__ == "__main__":
    print("device: GPU" if _finds_gpu(sys.argv[1]) else "device: CPU")
