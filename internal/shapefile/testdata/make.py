"""Makes the meshes in this folder with gmsh: python make.py"""

import gmsh

gmsh.initialize()
model, occ, option = gmsh.model, gmsh.model.occ, gmsh.option.setNumber


def begin(size):
    gmsh.clear()
    gmsh.option.restoreDefaults()
    option("Mesh.MeshSizeMin", size)
    option("Mesh.MeshSizeMax", size)


def save(name, version=4.1, binary=False):
    option("Mesh.MshFileVersion", version)
    option("Mesh.Binary", binary)
    gmsh.write(name)


def tags(dimension, x=9):
    return [tag for _, tag in model.getEntitiesInBoundingBox(-9, -9, -9, x, 9, 9, dimension)]


# A plate of 4 by 2, with a square core and a square hole.
begin(2)
occ.addRectangle(0, 0, 0, 4, 2)
occ.addRectangle(0.5, 0.5, 0, 1, 1)
occ.addRectangle(2.5, 0.5, 0, 1, 1)
occ.cut([(2, 1)], [(2, 3)])
occ.fragment([(2, 1)], [(2, 2)])
occ.synchronize()
model.addPhysicalGroup(2, [2], name="core")
model.addPhysicalGroup(2, tags(2), name="whole plate")
model.addPhysicalGroup(1, tags(1, 0.1), 7)
model.mesh.setRecombine(2, 2)
option("Mesh.FirstNodeTag", 10**9)
option("Mesh.SaveParametric", 1)
model.mesh.generate(2)
save("plate-4.msh")
save("plate-4.2.msh", 4.2)  # Needs gmsh 5.
save("plate-4-binary.msh", binary=True)
save("plate-2.msh", 2.2)
save("plate-2-binary.msh", 2.2, True)
model.mesh.partition(2)
save("plate-partitioned.msh")

# Half a cylinder of radius and height 1, of order 2. Its sectors hold prisms and hexahedra, and pyramids and tetrahedra.
begin(2)
geo = model.geo
centre, *rim = (geo.addPoint(x, y, 0) for x, y in [(0, 0), (1, 0), (0, 1), (-1, 0)])
spokes = [geo.addLine(centre, p) for p in rim]
arcs = [geo.addCircleArc(rim[i], centre, rim[i + 1]) for i in (0, 1)]
sectors = [geo.addPlaneSurface([geo.addCurveLoop([spokes[i], arcs[i], -spokes[i + 1]])]) for i in (0, 1)]
geo.extrude([(2, sectors[0])], 0, 0, 1, [1], recombine=True)
geo.extrude([(2, sectors[1])], 0, 0, 1)
geo.mesh.setRecombine(2, sectors[0])
geo.synchronize()
option("Mesh.RecombinationAlgorithm", 0)
option("Mesh.SecondOrderIncomplete", 1)
model.addPhysicalGroup(3, [1], name="swept")
model.addPhysicalGroup(3, [2], name="free")
model.addPhysicalGroup(2, sectors, name="base")
for arc in arcs:
    model.mesh.setTransfiniteCurve(arc, 4)
model.mesh.generate(3)
model.mesh.setOrder(2)
print(model.mesh.getElementTypes(3))
save("half-cylinder.msh", binary=True)

# A box of side 3 with a box of side 1 in it, as a surface only.
for name, operation in ("hollow", occ.cut), ("filled", occ.fragment):
    begin(9)
    operation([(3, occ.addBox(0, 0, 0, 3, 3, 3))], [(3, occ.addBox(1, 1, 1, 1, 1, 1))])
    occ.synchronize()
    model.addPhysicalGroup(2, tags(2), name="skin")
    model.addPhysicalGroup(2, tags(2, 0.1), name="inlet")
    model.mesh.generate(2)
    save(name + ".msh", 2.2 if name == "hollow" else 4.1)

# Two surfaces that were never fragmented.
for name, x in ("nested", 1), ("overlapping", 2.5), ("abutting", 3):
    begin(9)
    occ.addRectangle(0, 0, 0, 3, 3)
    occ.addRectangle(x, 0, 0, 1, 3) if name == "abutting" else occ.addRectangle(x, 1, 0, 1, 1)
    occ.synchronize()
    model.mesh.generate(2)
    save(name + ".msh", 2.2)
