package main

import (
	"fmt"
	"math"
	"strings"
)

// files holds an input's texts by their names. The experiment is input.toml.
type files map[string]string

// A feature makes inputs of any size, and is timed at two.
type feature struct {
	name, unit   string
	small, large int
	input        func(size int) files
}

func features() []feature {
	return []feature{
		{"outputs", "outputs", 3, 255, outputs},
		{"polygon", "corners", 12, 2000, polygon},
		{"gmsh", "triangles", 200, 100_000, mesh},
		{"stl", "triangles", 200, 100_000, surface},
		{"regions", "layers", 2, 60, layers},
		{"modes", "modes", 3, 60, modes},
		{"table", "rows", 100, 1_000_000, grid},
		{"integrals", "fields", 1, 10, integrals},
		{"complex", "wavelengths", 1, 12, waves},
		{"obstacle", "coordinates", 1, 2, obstacle},
	}
}

const (
	square = "domain = { x = [0, 1], y = [0, 1] }\n"
	heated = "equations.heat = \"-laplace(u) = 1\"\n"
	held   = "conditions.rim = { at = \"boundary\", equation = \"u = 0\" }\n"
	cooled = "conditions.rim = { at = \"boundary\", equation = \"u_n = -u\" }\n"
	inPart = "domain.inside = [\"part\"]\n"
)

// lines joins what line gives for 0 to n-1.
func lines(n int, line func(i int) string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(line(i) + "\n")
	}
	return b.String()
}

func outputs(n int) files {
	return files{"input.toml": square + heated + cooled + lines(n/3, func(i int) string {
		return fmt.Sprintf(`outputs.probe%[1]d = { at = "x = %[2]g and y = 0.3", value = "u" }
outputs.moment%[1]d = "integral(u*cos(%[2]g*x))"
outputs.peak%[1]d = "maximum(u + %[2]g*x/10)"`, i, float64(3*i+1)/float64(n))
	})}
}

func polygon(n int) files {
	corners := lines(n, func(i int) string {
		angle := 2 * math.Pi * float64(i) / float64(n)
		r := 1 + 0.2*math.Cos(3*angle)
		return fmt.Sprintf("[%g, %g],", r*math.Cos(angle), r*math.Sin(angle))
	})
	return files{"input.toml": "shapes.part.polygon = [" + corners + "]\n" + inPart + heated + cooled}
}

// mesh is a bent strip of about n triangles, whose inner half is another material.
func mesh(n int) files {
	side := 2 * int(math.Round(math.Sqrt(float64(n)/8)))
	nodes := lines((side+1)*(side+1), func(i int) string {
		r, angle := 1+float64(i/(side+1))/float64(side), 1.2*float64(i%(side+1))/float64(side)
		return fmt.Sprintf("%d %g %g 0", i+1, r*math.Cos(angle), r*math.Sin(angle))
	})
	triangles := lines(2*side*side, func(i int) string {
		row, column := i/2/side, i/2%side
		first, group := row*(side+1)+column+1, 1+2*row/side
		return fmt.Sprintf("%d 2 2 %d %[2]d %d %d %d", i+1, group, first, first+side+2, first+1+i%2*side)
	})
	return files{
		"part.msh": fmt.Sprintf("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n2\n2 1 \"inner\"\n2 2 \"outer\"\n$EndPhysicalNames\n"+
			"$Nodes\n%d\n%s$EndNodes\n$Elements\n%d\n%s$EndElements\n", (side+1)*(side+1), nodes, 2*side*side, triangles),
		"input.toml": "shapes.part.file = \"part.msh\"\nequations.heat = \"-div(if(part.inner, 10, 1)*grad(u)) = 1\"\n" + inPart + held,
	}
}

// surface is a ring of about n triangles.
func surface(n int) files {
	round := int(math.Round(math.Sqrt(float64(n) / 4)))
	vertex := func(i, j int) string {
		along, across := math.Pi*float64(i%(2*round))/float64(round), 2*math.Pi*float64(j%round)/float64(round)
		r := 1 + 0.4*math.Cos(across)
		return fmt.Sprintf("vertex %.8e %.8e %.8e\n", r*math.Cos(along), r*math.Sin(along), 0.4*math.Sin(across))
	}
	facets := lines(4*round*round, func(k int) string {
		i, j := k/2/round, k/2%round
		corners := vertex(i, j) + vertex(i+1, j) + vertex(i+1, j+1)
		if k%2 == 1 {
			corners = vertex(i, j) + vertex(i+1, j+1) + vertex(i, j+1)
		}
		return "facet normal 0 0 0\nouter loop\n" + corners + "endloop\nendfacet"
	})
	return files{
		"part.stl":   "solid ring\n" + facets + "endsolid ring\n",
		"input.toml": "shapes.part.file = \"part.stl\"\n" + inPart + heated + cooled,
	}
}

func layers(n int) files {
	return files{"input.toml": square + held + lines(n, func(i int) string {
		return fmt.Sprintf(`equations.layer%d = { at = "y > %d/%d and y < %d/%[3]d", equation = "-div(%[5]d*grad(u)) = 1" }`, i, i, n, i+1, 1+9*(i%2))
	})}
}

func modes(n int) files {
	return files{"input.toml": fmt.Sprintf(`domain = { x = [-1, 1], y = [-1, 1], inside = ["x^2 + 2*y^2 <= 1"] }
unknowns.lambda = { modes = %d }
equations.drum = "-laplace(u) = lambda*u"
`, n) + held}
}

func grid(n int) files {
	side := int(math.Sqrt(float64(n)))
	return files{
		"k.csv": "x,y,k\n" + lines(n, func(i int) string {
			x, y := float64(i/side)/float64(side-1), float64(i%side)/float64(side-1)
			return fmt.Sprintf("%g,%g,%g", x, y, math.Exp(math.Sin(4*x)*math.Cos(3*y)))
		}),
		"input.toml": square + cooled + `tables.k = { file = "k.csv", of = ["x", "y"], column = "k" }
equations.darcy = "-div(k(x, y)*grad(u)) = 1"`,
	}
}

// integrals is a ring of age classes, each born of the one before.
func integrals(n int) files {
	fields := lines(n, func(i int) string { return fmt.Sprintf(`"u%d",`, i) })
	return files{"input.toml": "fields = [" + fields + "]\ndomain = { x = [0, inf], t = [0, 5] }\n" + lines(n, func(i int) string {
		return fmt.Sprintf(`equations.class%[1]d = "diff(u%[1]d, t) = -u%[1]d/(1 + x) + exp(-x)*integral(exp(-x)*u%[2]d)"
conditions.start%[1]d = { at = "t = 0", equation = "u%[1]d = exp(-%[3]d*x)" }`, i, (i+1)%n, i+1)
	})}
}

func waves(n int) files {
	return files{"input.toml": square + fmt.Sprintf(`complex = ["u"]
constants.k = "2*pi*%d"
equations.helmholtz = "laplace(u) + k^2*u = exp(-50*((x - 0.4)^2 + (y - 0.3)^2))"
conditions.rim = { at = "boundary", equation = "u_n = i*k*u" }`, n)}
}

func obstacle(n int) files {
	domain := []string{"domain.x = [0, 1]\n", square}[n-1]
	return files{"input.toml": domain + held + `equations.contact = "min(4 - laplace(u), u + 0.1 + x/10) = 0"`}
}
