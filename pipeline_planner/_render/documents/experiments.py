"""The results of `try` and `reduce`, which are their own JSON documents."""

from pipeline_planner._experiments.reducing import Reduction
from pipeline_planner._experiments.trying import Experiment
from pipeline_planner._render.documents.encoding import document

document("try")(Experiment)
document("reduce")(Reduction)
