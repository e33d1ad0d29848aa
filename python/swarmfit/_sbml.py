"""Turns an SBML model into the lines of a formula."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import libsbml

from ._core import InputError
from ._sbml_math import RESERVED, formula_of, number

# It takes a function that gives the model's own value, and returns a formula in its place.
Override = Callable[[Callable[[], str]], str]


class Names:
    """Hands out names that differ from the model's ids, even in their letter case."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._taken = {name.lower() for name in ids} | RESERVED
        self._renamed: dict[str, str] = {}

    def new(self, name: str) -> str:
        while name.lower() in self._taken:
            name += "_"
        self._taken.add(name.lower())
        return name

    def of(self, identifier: str) -> str:
        if identifier in RESERVED and identifier not in self._renamed:
            self._renamed[identifier] = self.new(identifier)
        return self._renamed.get(identifier, identifier)


def prepared(document: libsbml.SBMLDocument, file: str) -> libsbml.Model:
    """The model without functions and local parameters. It refuses what no formula can express."""
    for conversion in ("expandFunctionDefinitions", "promoteLocalParameters"):
        properties = libsbml.ConversionProperties()
        properties.addOption(conversion, True)
        if document.convert(properties) != libsbml.LIBSBML_OPERATION_SUCCESS:
            raise InputError(f"{file}: libSBML cannot do its conversion {conversion}")
    model = document.getModel()
    packages = (document.getPlugin(k) for k in range(document.getNumPlugins()))
    refused = {
        "events": model.getListOfEvents(),
        "algebraic rules": [rule for rule in model.getListOfRules() if rule.isAlgebraic()],
        "constraints": model.getListOfConstraints(),
        "fast reactions": [each for each in model.getListOfReactions() if each.getFast()],
        "submodels": [
            submodel
            for package in packages
            if package.getPackageName() == "comp"
            for submodel in model.getPlugin("comp").getListOfSubmodels()
        ],
    }
    for kind, elements in refused.items():
        if len(elements) > 0:
            raise InputError(f"{file}:{elements[0].getLine()}: {kind} are not supported")
    return model


class Equations:
    """Writes a definition for each id when it is first used, so that they come out in order."""

    def __init__(
        self,
        model: libsbml.Model,
        file: str,
        names: Names,
        time: str,
        parameters: Collection[str],
        overrides: Mapping[str, Override],
    ) -> None:
        self._model, self._file, self._names, self._time = model, file, names, time
        self._parameters, self._overrides = parameters, overrides
        self._known: dict[tuple[str, bool], str | None] = {}
        self._changes = self._changes_by_reactions()
        self.lines: list[str] = []
        self.used_parameters: set[str] = set()
        rated = [rule.getVariable() for rule in model.getListOfRules() if rule.isRate()]
        # A species that a condition sets must be a state, to keep its value after equilibrating.
        held = [name for name in overrides if model.getSpecies(name) is not None]
        self.states = list(dict.fromkeys([*self._changes, *rated, *held]))

    def write_states(self) -> None:
        for state in self.states:
            rate, initial = self._rate_of(state), self._initial_of(state)
            name = self._names.of(state)
            self.lines += [f"{name}' = {rate}", f"{name}(0) = {initial}"]

    def meaning(self, identifier: str, is_initial: bool = False) -> str:
        """A formula for its value at a row's time, or else at the start."""
        if identifier in self._parameters:
            self.used_parameters.add(identifier)
            return self._names.of(identifier)
        if identifier in self.states and not is_initial:
            return self._names.of(identifier)
        key = (identifier, is_initial and self._may_vary(identifier))
        if key not in self._known:
            self._known[key] = None
            self._known[key] = self._define(*key)
        name = self._known[key]
        if name is None:
            raise InputError(f"{self._file}: {identifier} is defined through itself")
        return name

    def _define(self, identifier: str, is_initial: bool) -> str:
        source = self._source_of(identifier)
        value = self._initial_of(identifier) if source is None else self._math(source, is_initial)
        name = self._names.new(f"{identifier}_0") if is_initial else self._names.of(identifier)
        self.lines.append(f"{name} = {value}")
        return name

    def _source_of(self, identifier: str) -> Any:
        """The element whose mathematics gives the value at all times, if there is one."""
        reaction = self._model.getReaction(identifier)
        if reaction is None:
            return self._model.getAssignmentRuleByVariable(identifier)
        if not reaction.isSetKineticLaw():
            raise InputError(f"{self._file}:{reaction.getLine()}: this reaction has no kinetic law")
        return reaction.getKineticLaw()

    def _may_vary(self, identifier: str) -> bool:
        return identifier in self.states or self._source_of(identifier) is not None

    def _math(self, element: Any, is_initial: bool) -> str:
        place = f"{self._file}:{element.getLine()}"
        if not element.isSetMath():
            raise InputError(f"{place}: this {element.getElementName()} has no mathematics")
        time = "0" if is_initial else self._time
        return formula_of(element.getMath(), lambda x: self.meaning(x, is_initial), time, place)

    def _initial_of(self, identifier: str) -> str:
        override = self._overrides.get(identifier)
        if override is None:
            return self._own_initial_of(identifier)
        return override(lambda: self._own_initial_of(identifier))

    def _own_initial_of(self, identifier: str) -> str:
        model = self._model
        if (assignment := model.getInitialAssignmentBySymbol(identifier)) is not None:
            return self._math(assignment, is_initial=True)
        if (species := model.getSpecies(identifier)) is not None:
            return self._initial_of_species(species)
        if (parameter := model.getParameter(identifier)) is not None and parameter.isSetValue():
            return number(parameter.getValue())
        if (compartment := model.getCompartment(identifier)) is not None:
            return number(compartment.getSize() if compartment.isSetSize() else 1)
        if (reference := model.getSpeciesReference(identifier)) is not None:
            return number(reference.getStoichiometry())
        raise InputError(f"{self._file}: {identifier} has no value")

    def _initial_of_species(self, species: libsbml.Species) -> str:
        is_amount = species.isSetInitialAmount()
        if not is_amount and not species.isSetInitialConcentration():
            raise InputError(f"{self._file}:{species.getLine()}: {species.getId()} has no value")
        value = number(
            species.getInitialAmount() if is_amount else species.getInitialConcentration()
        )
        if is_amount == species.getHasOnlySubstanceUnits():
            return value
        size = self.meaning(species.getCompartment(), is_initial=True)
        return f"{value}/{size}" if is_amount else f"{value}*{size}"

    def _changes_by_reactions(self) -> dict[str, list[tuple[str, Any, str]]]:
        """For each species: a sign, a reference with the stoichiometry, and the reaction."""
        changes: dict[str, list[tuple[str, Any, str]]] = {}
        for reaction in self._model.getListOfReactions():
            sides = {"-": reaction.getListOfReactants(), "+": reaction.getListOfProducts()}
            for sign, side in sides.items():
                for reference in side:
                    species = self._model.getSpecies(reference.getSpecies())
                    if not species.getBoundaryCondition() and not species.getConstant():
                        change = (sign, reference, reaction.getId())
                        changes.setdefault(species.getId(), []).append(change)
        return changes

    def _stoichiometry(self, reference: libsbml.SpeciesReference) -> str:
        if reference.isSetStoichiometryMath():
            return self._math(reference.getStoichiometryMath(), is_initial=False)
        if reference.isSetId() and reference.getLevel() >= 3:
            return self.meaning(reference.getId())
        is_given = reference.isSetStoichiometry()
        return number(reference.getStoichiometry() if is_given else 1)

    def _rate_of(self, state: str) -> str:
        if (rule := self._model.getRateRuleByVariable(state)) is not None:
            return self._math(rule, is_initial=False)
        terms = [
            sign
            + " "
            + f"{self._stoichiometry(reference)}*{self.meaning(reaction)}".removeprefix("1*")
            for sign, reference, reaction in self._changes.get(state, [])
        ]
        rate = " ".join(terms).removeprefix("+ ") or "0"
        species = self._model.getSpecies(state)
        if factor := species.getConversionFactor() or self._model.getConversionFactor():
            rate = f"({rate})*{self.meaning(factor)}"
        if species.getHasOnlySubstanceUnits():
            return rate
        if self._may_vary(species.getCompartment()):
            raise InputError(
                f"{self._file}:{species.getLine()}: concentrations in a compartment whose size "
                "follows a rule are not supported"
            )
        return f"({rate})/{self.meaning(species.getCompartment())}"
