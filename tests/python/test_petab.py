"""PEtab problems: the format's own cases, published models, and what is refused."""

import json
import os
import subprocess
import sys
import unittest
import warnings
from pathlib import Path

from harness import ProgramTest, devices
from numpy.testing import assert_allclose

import swarmfit

try:
    import yaml

    import swarmfit.petab
except ImportError as missing:
    print(f"skipped: {missing}")
    sys.exit(77)

DATA = Path(os.environ.get("SWARMFIT_DATA", "/nowhere"))
MATH = '<math xmlns="http://www.w3.org/1998/Math/MathML">{}</math>'
DECAY = "<apply><times/><ci>k</ci><ci>gamma</ci></apply>"
TIME = '<csymbol definitionURL="http://www.sbml.org/sbml/symbols/time">t</csymbol>'
# The species is an amount, and has the name of a function.
MODEL = """<?xml version="1.0" encoding="UTF-8"?>
<sbml xmlns="http://www.sbml.org/sbml/level3/version2/core" level="3" version="2"><model id="m">
<listOfCompartments><compartment id="cell" size="4" constant="true"/></listOfCompartments>
<listOfSpecies><species id="gamma" compartment="cell" initialConcentration="0.5"
 hasOnlySubstanceUnits="true" boundaryCondition="false" constant="false"/></listOfSpecies>
<listOfParameters><parameter id="k" value="1" constant="true"/>
<parameter id="spare" value="1" constant="false"/></listOfParameters>
<listOfReactions><reaction id="r" reversible="false"><listOfReactants>
<speciesReference species="gamma" stoichiometry="2" constant="true"/></listOfReactants>
<kineticLaw>{law}</kineticLaw></reaction></listOfReactions>
{more}
</model></sbml>
"""
PROBLEM = """format_version: 1
parameter_file: parameters.tsv
problems:
- {sbml_files: [model.xml], condition_files: [conditions.tsv],
   measurement_files: [measurements.tsv], observable_files: [observables.tsv]}
"""


class OwnProblem(ProgramTest):
    def problem(self, law=DECAY, more="", noise="normal", prior=""):
        tables = {
            "parameters": "parameterId,parameterScale,lowerBound,upperBound,nominalValue,estimate,"
            f"objectivePriorType,objectivePriorParameters\nk,log10,0.01,10,1,1,{prior or ','}",
            "conditions": "conditionId\nc",
            "observables": "observableId,observableFormula,noiseFormula,noiseDistribution\n"
            f"seen,gamma + time,0.1,{noise}",
            "measurements": "observableId,simulationConditionId,time,measurement\n"
            "seen,c,1,1.73575888\nseen,c,2,2.27067057",
        }
        for name, text in tables.items():
            self.write(f"{name}.tsv", text.replace(",", "\t") + "\n")
        self.write("model.xml", MODEL.format(law=MATH.format(law), more=more))
        return self.folder / self.write("problem.yaml", PROBLEM)

    def test_it_is_fitted_as_a_dict_and_from_the_written_files(self):
        assert_allclose(swarmfit.run(swarmfit.petab.job(self.problem()))["k"], 0.5, rtol=1e-6)
        command = [sys.executable, "-m", "swarmfit.petab", self.problem(), self.folder / "job"]
        subprocess.run(command, check=True)
        assert_allclose(float(self.rows("run", "job/job.yaml")[0]["k"]), 0.5, rtol=1e-6)

    def test_what_no_job_can_express_is_refused_by_name(self):
        trigger = MATH.format(f"<apply><gt/>{TIME}<cn>1</cn></apply>")
        delay = '<csymbol definitionURL="http://www.sbml.org/sbml/symbols/delay">d</csymbol>'
        rule = MATH.format("<apply><minus/><ci>spare</ci><cn>1</cn></apply>")
        refused = {
            r"model.xml:\d+: events": {
                "more": '<listOfEvents><event useValuesFromTriggerTime="true"><trigger '
                f'initialValue="true" persistent="true">{trigger}</trigger></event></listOfEvents>'
            },
            "algebraic rules": {
                "more": f"<listOfRules><algebraicRule>{rule}</algebraicRule></listOfRules>"
            },
            "delays": {"law": f"<apply>{delay}{DECAY}<cn>1</cn></apply>"},
            "parameter k: priors": {"prior": "normal,1;2"},
            "observable seen: laplace": {"noise": "laplace"},
        }
        for message, change in refused.items():
            with self.subTest(message), self.assertRaisesRegex(swarmfit.InputError, message):
                swarmfit.petab.job(self.problem(**change))

    def test_faulty_files_are_named(self):
        problem = self.problem()
        self.write("conditions.tsv", "conditionId\nother\n")
        with self.assertRaisesRegex(swarmfit.InputError, "problem.yaml: .*condition"):
            swarmfit.petab.job(problem)
        table = self.folder / "measurements.tsv"
        table.write_text(table.read_text().replace("2.27", "2,27"))
        with self.assertRaisesRegex(swarmfit.InputError, "row 2 of the measurement table: .*'2,27"):
            swarmfit.petab.job(problem)
        table.unlink()
        with self.assertRaisesRegex(swarmfit.InputError, "measurements.tsv"):
            swarmfit.petab.job(problem)


@unittest.skipUnless((DATA / "petab").exists(), "needs $SWARMFIT_DATA/petab and petab-suite")
class PublishedProblems(unittest.TestCase):
    def setUp(self):
        warnings.simplefilter("ignore")
        self.models = json.loads((DATA / "petab/reference.json").read_text())["problems"]

    def check_nominal(self, file, nllh):
        job = swarmfit.petab.job(file, nominal=True)
        for device in devices():
            with self.subTest(device, file=file):
                assert_allclose(
                    swarmfit.run(job, device=device)["nllh"].sum(), nllh, atol=1e-4, rtol=0
                )

    def test_the_conformance_cases(self):
        solutions = sorted(DATA.glob("petab-suite/*/*_solution.yaml"))
        self.assertEqual(len(solutions), 20)
        for file in solutions:
            llh = yaml.safe_load(file.read_text())["llh"]
            self.check_nominal(file.with_name(f"_{file.parent.name}.yaml"), -llh)

    def test_nominal_likelihoods(self):
        for model in self.models:
            self.check_nominal(DATA / "petab" / model["yaml"], model["nllh_nominal"])

    def test_the_easy_models_reach_their_best(self):
        for model in self.models:
            if model["tier"] == "easy":
                with self.subTest(model["name"]):
                    table = swarmfit.run(swarmfit.petab.job(DATA / "petab" / model["yaml"]))
                    self.assertLess(table["nllh"].sum(), model["nllh_best_seen"] + 0.1)


if __name__ == "__main__":
    unittest.main()
