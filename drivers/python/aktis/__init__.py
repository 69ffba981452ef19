"""Optical-photon Monte Carlo for particle detectors. Numbers are mm, ns, nm, MeV and degrees.

detector = aktis.Detector("tank.json")
hits = detector.run().hits
"""

# The compiled module comes before NumPy, since it may need a newer C++ library than NumPy loads.
try:
    from . import _core
except ImportError as error:
    if "libstdc++" not in str(error):
        raise
    raise ImportError(
        f"{error}; import aktis before NumPy and other compiled packages, or use the Python that "
        "lies beside the libraries that Aktis was built with"
    ) from None

from ._calls import AktisWarning, backends
from ._check import Finding, check
from ._core import InputError, LostLightError
from ._detector import Detector
from ._inputs import Mesh, Photons, Placements, Steps
from ._maps import LightMap, Prediction, Sparse
from ._root import write_root
from ._run import Run, Trace
from ._tables import Channels, Fits, Hits, Photoelectrons, Process, Signals, States, Table

__version__: str = _core.version()

__all__ = [
    "AktisWarning",
    "Channels",
    "Detector",
    "Finding",
    "Fits",
    "Hits",
    "InputError",
    "LightMap",
    "LostLightError",
    "Mesh",
    "Photoelectrons",
    "Photons",
    "Placements",
    "Prediction",
    "Process",
    "Run",
    "Signals",
    "Sparse",
    "States",
    "Steps",
    "Table",
    "Trace",
    "backends",
    "check",
    "write_root",
]
