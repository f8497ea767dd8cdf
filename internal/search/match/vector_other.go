//go:build !amd64 || purego

package match

func haveVectors() bool { return false }

func skipPair(*pair, *byte, int) int { return 0 }

func skipTrio(*trio, *byte, int) int { return 0 }

func skipQuad(*quad, *byte, int) int { return 0 }
