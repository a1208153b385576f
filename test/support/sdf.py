"""Pieces of SDF."""

BOX = "<geometry><box><size>0.2 0.2 0.2</size></box></geometry>"
INERTIAL = (
    "<inertial><mass>2</mass>"
    "<inertia><ixx>0.01</ixx><iyy>0.01</iyy><izz>0.01</izz></inertia></inertial>"
)
STATIC = "<static>true</static>"
GROUND = "<include><uri>model://ground_plane</uri></include>"


def sdf(content, version="1.9"):
    return f'<?xml version="1.0"?>\n<sdf version="{version}">{content}</sdf>'


def world(content, version="1.9"):
    return sdf(f'<world name="default">{content}</world>', version)


def model(name, content):
    return f'<model name="{name}">{content}</model>'


def link(name, pose="", geometry=BOX, extra=INERTIAL):
    shapes = f'<collision name="c">{geometry}</collision><visual name="v">{geometry}</visual>'
    return f'<link name="{name}"><pose>{pose}</pose>{shapes}{extra}</link>'


def joint(name, kind, parent, child, extra=""):
    ends = f"<parent>{parent}</parent><child>{child}</child>"
    return f'<joint name="{name}" type="{kind}">{ends}{extra}</joint>'


def include(uri, extra=""):
    return f"<include><uri>{uri}</uri>{extra}</include>"
