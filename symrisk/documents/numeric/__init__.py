"""Formulas evaluated in floating point at random points, to sift contexts and edits before any proof.

Everything has a value here: an unknown function is some smooth function, and an integral or a mean is some
weighted sum. So sides that agree are very likely equal, while sides that differ may only be misunderstood.
Nothing is called proved or refuted on this evidence.
"""
