package emulate

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// What the translations compute is tested by package vec, and by make test-avx512.

func translate(t *testing.T, instruction string) (string, error) {
	path := filepath.Join(t.TempDir(), "one.s")
	if err := os.WriteFile(path, []byte("TEXT ·f(SB), 4, $0-0\n"+instruction+"\nRET\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	return Translate(path)
}

func TestAnUnknownInstructionIsAnError(t *testing.T) {
	for _, instruction := range []string{
		"VPERMPD Z0, Z1, Z2", "VADDPS Z0, Z1, Z2", "VADDPD.BCST (AX), Z1, Z2", "VADDPD.RZ_SAE Z0, Z1, Z2", "VMOVAPD (AX), Z0",
		"VGATHERQPD (AX)(Z0*8), K1, Z1", "VPBROADCASTQ AX, Z0", "VBROADCASTSD (AX), K1, Z0", "VUNPCKLPD (AX), Z0, K1, Z1",
		"KNOTW K1, K2", "KMOVW K1, AX", "VRCP14PD Y16, Y0", "ADDSD X0, X1; KXORW K1, K1, K1", "BYTE $0x62; KXORW K1, K1, K1",
	} {
		_, err := translate(t, instruction)
		if name := strings.Fields(instruction)[0]; !errors.Is(err, errUnknown) || !strings.Contains(err.Error(), "one.s:2: "+name) {
			t.Errorf("%s gave %v", instruction, err)
		}
	}
}

func TestOnlyAVX512IsTranslated(t *testing.T) {
	if text, err := translate(t, "VPERMPD $1, Y0, Y15"); text != "" || err != nil {
		t.Errorf("AVX2 gave %v and\n%s", err, text)
	}
	if text, err := translate(t, "VADDPD Z0, Z31, K7, Z2"); text == "" || needsAVX512.MatchString(text) || err != nil {
		t.Errorf("AVX-512 gave %v and\n%s", err, text)
	}
}
