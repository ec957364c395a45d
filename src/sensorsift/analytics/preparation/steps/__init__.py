"""Every step, by stage. A step imports its library when it runs, so that listing them is quick."""

from sensorsift.analytics.preparation.declaring import DECLARED, Stage
from sensorsift.analytics.preparation.steps import (  # noqa: F401 (importing declares their steps)
    augment,
    cleanse,
    derive,
    fill,
    outliers,
    reduce,
    select,
    transform,
)

METHODS = {name: method for stage in Stage for name, method in DECLARED.items() if method.stage is stage}
