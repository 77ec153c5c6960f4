// Package shapefile reads shapes as users' programs save them: an outline as a table, a gmsh mesh or an STL surface.
// Each is reduced to its oriented boundary. What bounds no region is refused with the place.
package shapefile
