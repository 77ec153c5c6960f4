// Package units reads the units in the headers of tables, and converts their columns to those that a problem uses.
//
// A word that it does not know, such as "cells", is a dimension of its own. So cells/mL converts to cells/L, and
// nothing converts by a guess.
package units
