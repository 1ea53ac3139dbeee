"""A Numba compiler that keeps LLVM from unrolling loops of unknown length, as no option does.

Most of our loops take two to ten turns. To unroll one, LLVM adds tests and a remainder loop, which
cost more than they save.
"""

from typing import Any

from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import BaseNativeLowering, NativeLowering

HINT = "llvm.loop.unroll.runtime.disable"


class _HintingLower(Lower):  # type: ignore[misc]
    def post_lower(self) -> None:
        """LLVM reads a loop's hints from the branch that closes it, and ignores them on others."""
        super().post_lower()
        loop = self.module.add_metadata([self.module.add_metadata([HINT])])
        loop.operands = (loop, *loop.operands)  # LLVM wants the list to start with itself
        for block in self.function.blocks:
            if block.terminator and block.terminator.opname == "br":
                block.terminator.set_metadata("llvm.loop", loop)


@register_pass(mutates_CFG=True, analysis_only=False)
class _HintingPass(BaseNativeLowering):  # type: ignore[misc]
    _name = "kheplab_plain_loops"
    lowering_class = _HintingLower


class PlainLoops(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        [pipeline] = super().define_pipelines()
        pipeline.passes = [
            (_HintingPass if step is NativeLowering else step, title)
            for step, title in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]
