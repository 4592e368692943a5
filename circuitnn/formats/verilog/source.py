"""A Verilog file, parsed and elaborated by slang. Its diagnostics become errors with file and line."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any

import pyslang
from pyslang import Diags, LanguageVersion, ast, parsing, syntax

from circuitnn.formats.access import announce_read
from circuitnn.formats.netlists.text import clean_text
from circuitnn.formats.registry import Context
from circuitnn.model.errors import CircuitError, NeedsOption, Place, did_you_mean, listing

# slang recurses once for each operator of a chain such as a | b | c, which overflows an ordinary stack.
_STACK_BYTES = 512 << 20
_FLAGS = (
    ast.CompilationFlags.AllowUseBeforeDeclare
    | ast.CompilationFlags.AllowMergingAnsiPorts
    | ast.CompilationFlags.RelaxEnumConversions
)
# Errors that change no value, and warnings after which slang drops a part of what the file says.
_HARMLESS = (
    Diags.MissingTimeScale,
    Diags.MisplacedTrailingSeparator,
    Diags.IndexOOB,
    Diags.RangeOOB,
    Diags.RangeWidthOOB,
)
_HARMFUL = (Diags.Redefinition, Diags.DuplicateDefinition, Diags.SignedIntegerOverflow)
# slang takes only ASCII names, so any other character of an escaped name passes through it as <U+E9>.
_ESCAPED_NAME, _NOT_ASCII = re.compile(r"\\\S+"), re.compile(r"[^\0-\x7f]")
_CODE_POINT = re.compile(r"<U\+((?:10)?[0-9A-F]{2,4}|[0-9A-F]{5})>")


def spelling(name: str) -> str:
    """A name from slang, as the file has it."""
    return _CODE_POINT.sub(lambda found: chr(int(found[1], 16)), name) if "<" in name else name


def parameters_of(module: Any) -> dict[str, int]:
    """The values of an instance's integer parameters that may be set from outside."""
    offered = (each for each in module.body.parameters if isinstance(each, ast.ParameterSymbol))
    values = {each.name: each.value.value for each in offered if not each.isLocalParam}
    return {
        name: int(value)
        for name, value in values.items()
        if isinstance(value, pyslang.SVInt) and not value.hasUnknown
    }


class VerilogSource:
    """`top` is slang's instance of the top module. It is valid for as long as this object lives."""

    def __init__(self, data: bytes, context: Context) -> None:
        self.context = context
        text = clean_text(data, context.source) + "\n"
        if not text.isascii():
            text = _ESCAPED_NAME.sub(
                lambda name: _NOT_ASCII.sub(lambda c: f"<U+{ord(c[0]):X}>", name[0]), text
            )
        usual = threading.stack_size(_STACK_BYTES)
        try:
            with ThreadPoolExecutor(1) as pool:
                self.top = pool.submit(copy_context().run, self._elaborate, text).result()
        finally:
            threading.stack_size(usual)

    def place(self, thing: Any) -> Place:
        """Where a symbol, an expression or a statement begins."""
        return self._place_of(thing.location if hasattr(thing, "location") else thing.sourceRange.start)

    def unsupported(self, what: str, thing: Any) -> CircuitError:
        hint = "Write it with assignments, if, case and loops. If this is a test bench, --top skips it."
        return CircuitError(f"{what} is not supported", self.place(thing), hint)

    def _place_of(self, location: Any) -> Place:
        location = self._files.getFullyExpandedLoc(location)
        included = self._files.isIncludedFileLoc(location)
        file = str(self._files.getFullPath(location.buffer)) if included else self.context.source
        return Place(file, self._files.getLineNumber(location) or None)

    def _elaborate(self, text: str) -> Any:
        try:
            self._parse(text, LanguageVersion.v1800_2017)
        except CircuitError as error:
            if self.context.suffix == ".sv":
                raise
            # Many .v files hold SystemVerilog, but in plain Verilog `bit` or `do` may be a name.
            try:
                self._parse(text, LanguageVersion.v1364_2005)
            except CircuitError as other:
                raise max(error, other, key=lambda each: each.place.line or 0) from None
        # slang keeps only a view of the name, so it must outlive the compilation.
        self._top_name = self._choose_top()
        top = self._compile({})
        # slang would override a local parameter too, so it gets only those that the module offers.
        given = {name: value for name, value in self.context.parameters.items() if name in parameters_of(top)}
        top = self._compile(given) if given else top
        for name, value in given.items():
            if parameters_of(top).get(name) != value:
                cause = f"parameter '{name}' cannot hold {value}"
                raise CircuitError(cause, Place(self.context.source), "Give a value that fits its type.")
        return top

    def _compile(self, parameters: dict[str, int]) -> Any:
        options = ast.CompilationOptions()
        options.flags, options.topModules = _FLAGS, {self._top_name}
        options.paramOverrides = [f"{name}={value}" for name, value in parameters.items()]
        self._compilation = ast.Compilation(pyslang.Bag([options]))
        self._compilation.addSyntaxTree(self._tree)
        self._raise_first(self._compilation.getAllDiagnostics())
        return self._compilation.getRoot().topInstances[0]

    def _parse(self, text: str, version: Any) -> None:
        self._files = pyslang.SourceManager()
        preprocessor, parser = parsing.PreprocessorOptions(), parsing.ParserOptions()
        preprocessor.languageVersion = parser.languageVersion = version
        path = str(self.context.path.absolute()) if self.context.path else ""
        options = pyslang.Bag([preprocessor, parser])
        self._tree = syntax.SyntaxTree.fromText(text, self._files, "source", path, options)
        for include in self._tree.getIncludeDirectives():
            if include.buffer:
                announce_read(self._files.getFullPath(include.buffer.id))
        self._raise_first(self._tree.diagnostics)

    def _raise_first(self, diagnostics: Any) -> None:
        for diagnostic in filter(_is_fatal, diagnostics):
            cause = pyslang.DiagnosticEngine(self._files).formatMessage(diagnostic)
            hint = "The file must be standard Verilog or SystemVerilog, with every module that it uses."
            raise CircuitError(spelling(cause), self._place_of(diagnostic.location), hint)

    def _choose_top(self) -> str:
        root: Any = self._tree.root
        wanted, place = self.context.top, Place(self.context.source)
        members = root.members if root.kind == syntax.SyntaxKind.CompilationUnit else [root]
        modules: dict[str, Any] = {
            member.header.name.valueText: member
            for member in members
            if member.kind == syntax.SyntaxKind.ModuleDeclaration
        }
        candidates = [wanted] if wanted else _top_modules(modules)
        if not modules or not candidates:
            cause = "the file has no module that could be the top"
            raise CircuitError(cause, place, "Check that it is complete.")
        if wanted and wanted not in modules:
            hint = did_you_mean(wanted, modules, f"The modules are {listing(sorted(modules))}.")
            raise CircuitError(f"there is no module named '{wanted}'", place, hint)
        if len(candidates) > 1:
            cause = f"any of these modules could be the top: {listing(sorted(candidates))}"
            raise NeedsOption(cause, place, "Choose with --top.")
        return candidates[0]


def _is_fatal(diagnostic: Any) -> bool:
    if getattr(diagnostic.symbol, "isUninstantiated", False):
        # It lies in a module that the top does not hold, such as a test bench.
        return False
    return diagnostic.code in _HARMFUL or (diagnostic.isError() and diagnostic.code not in _HARMLESS)


def _top_modules(modules: dict[str, Any]) -> list[str]:
    """Those marked as the top, or else those with ports that no other module with ports holds."""
    designs = {name: module for name, module in modules.items() if _has_ports(module)}
    marked = [name for name, module in designs.items() if "top" in _attributes(module)]
    if marked or len(designs) < 2:
        return marked or list(designs or modules)
    held: set[str] = set()
    for name, module in designs.items():
        instances: list[Any] = []
        module.visit(lookup_table={syntax.SyntaxKind.HierarchyInstantiation: instances.append})
        held |= {instance.type.valueText for instance in instances} - {name}
    return [name for name in designs if name not in held]


def _has_ports(module: Any) -> bool:
    return module.header.ports is not None and len(getattr(module.header.ports, "ports", "*")) > 0


def _attributes(module: Any) -> list[str]:
    specs = [spec for attribute in module.attributes for spec in attribute.specs]
    return [spec.name.valueText for spec in specs if spec.kind == syntax.SyntaxKind.AttributeSpec]
