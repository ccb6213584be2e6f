"""Has Numba optimize a kernel and its helpers together, once.

Left alone, it optimizes each helper and makes machine code of it, and does both again within each
caller, up to the kernel. Only that last result ever runs.
"""

from types import SimpleNamespace
from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary


class HelperCode(JITCodeLibrary):
    """Keeps a helper's code as it is, for the kernels that call it."""

    codegen = SimpleNamespace(set_env=lambda *_: None)  # there is no machine code to set it in

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.texts, self.callees = list[str](), list[Any]()

    def add_ir_module(self, module: Any) -> None:
        self.texts.append(str(module))

    def add_linking_library(self, library: Any) -> None:
        self.callees.append(library)

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    def finalize(self) -> None:
        """Only a caller that is no kernel, such as a user's own function, asks for this."""
        for text in self.texts:
            self.add_llvm_module(binding.parse_assembly(text))
        for library in self.callees:
            super().add_linking_library(library)
        super().finalize()


class KernelCode(JITCodeLibrary):
    """Takes in the code of each helper that a kernel calls."""

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.helpers = list[HelperCode]()
        self.enable_object_caching()

    def add_linking_library(self, library: Any) -> None:
        if not isinstance(library, HelperCode):
            super().add_linking_library(library)
        elif library not in self.helpers:
            self.helpers.append(library)
            for callee in library.callees:
                self.add_linking_library(callee)

    def finalize(self) -> None:
        own = {function.name: function for function in self.get_defined_functions()}
        whole = next(iter(own.values())).module
        for text in (each for helper in self.helpers for each in helper.texts):
            whole.link_in(binding.parse_assembly(text))
        for function in self.get_defined_functions():
            if function.name not in own:
                function.linkage = "linkonce_odr"  # so it is dropped once it is inlined
        super().finalize()
