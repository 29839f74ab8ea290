// Package arc holds the acceptance tests of `arc connect` and `arc disconnect`.
package arc
