"""What a case can need from a cluster."""

from enum import StrEnum


class Feature(StrEnum):
    SIDECARS = "SidecarContainers"
    READY_TO_START_CONTAINERS = "PodReadyToStartContainersCondition"
