"""OpenMM's forces in molecular dynamics, between 4,096 charged particles."""

import time
from collections.abc import Callable
from types import ModuleType

import numpy

from .measuring import RANDOM, Foreign, Measurement, add, time_calls

SIDE, SPACING = 16, 0.4


def forces(name: str, title: str, make_force: Callable[[ModuleType, list[float]], Foreign]) -> None:
    def measure(seconds: float) -> Measurement:
        import openmm
        places = (numpy.indices([SIDE] * 3).reshape(3, -1).T + RANDOM.uniform(0, 0.2, (SIDE**3, 3))) * SPACING
        system = openmm.System()
        system.setDefaultPeriodicBoxVectors(*numpy.eye(3) * SIDE * SPACING)
        for _ in places:
            system.addParticle(40)
        system.addForce(make_force(openmm, [0.2, -0.2] * (len(places) // 2)))
        start = time.perf_counter()
        context = openmm.Context(system, openmm.VerletIntegrator(0.001), openmm.Platform.getPlatformByName("OpenCL"),
                                 {"OpenCLPlatformIndex": "0", "DeviceIndex": "0"})
        context.setPositions(places)
        unit = openmm.unit.kilojoule_per_mole / openmm.unit.nanometer
        return time_calls(start, lambda: context.getState(getForces=True).getForces(asNumpy=True).value_in_unit(unit), seconds)

    add(f"openmm-{name}", f"OpenMM: {title}", measure, tolerance=1e-3)


def periodic(openmm: ModuleType, charges: list[float]) -> Foreign:
    force = openmm.NonbondedForce()
    force.setNonbondedMethod(force.PME)
    for charge in charges:
        force.addParticle(charge, 0.34, 1)
    return force


def implicit_water(openmm: ModuleType, charges: list[float]) -> Foreign:
    force = openmm.GBSAOBCForce()
    force.setNonbondedMethod(force.CutoffNonPeriodic)
    for charge in charges:
        force.addParticle(charge, 0.17, 0.8)
    return force


forces("ewald", "particle mesh Ewald", periodic)
forces("solvent", "implicit water", implicit_water)
