import type { Words } from "..";
import { number } from "../format";

export const skills: Words["skills"] = {
  title: "Beceriler",
  about:
    "Bir beceri, modele bir tür görevin nasıl yapılmasını istediğinizi anlatır. Yalnızca sözdür, hiçbir izin vermez. Seçmek için görev kutusuna / yazın.",
  addFolder: "Klasörden ekle…",
  addZip: "Zip’ten ekle…",
  pickFolder: "Becerinin klasörünü seçin",
  pickZip: "Becerinin zip dosyasını seçin",
  inFolder: "Bu klasörün parçasıdır; .agents/skills içindedir.",
  unusable: "Kullanılmıyor.",
  fault(fault) {
    switch (fault.type) {
      case "no_file":
        return "Okunabilen bir SKILL.md dosyası yok.";
      case "no_header":
        return "SKILL.md dosyası, iki --- satırı arasında bir ad ve açıklamayla başlamalı.";
      case "bad_header":
        return `SKILL.md dosyasının başında bir hata var: ${fault.cause}`;
      case "no_description":
        return "SKILL.md dosyasında açıklama yok.";
      case "bad_name":
        return "Adında 1 ile 64 arasında harf ya da rakam olmalı.";
      case "too_large":
        return `${number(fault.files)} dosyadan ya da ${fault.megabytes} MB’tan büyük.`;
    }
  },
  noMatch: "Bu adda bir beceri yok.",
  keep: "Beceri olarak kaydet…",
  ask: "Bu tür bir görev yine aynı biçimde yapılsın diye bu konuşmadan bir beceri öner. Hiçbir dosyayı değiştirme.",
  review: "Oku ve kaydet…",
  onlyOnceSaved: "Kalfa buna ancak siz kaydettikten sonra, bütün klasörlerde uyar.",
  saveTitle: "Beceri olarak kaydet",
  saveLead: "Bütün klasörlerde geçerli olur; özel bilgileri çıkarın.",
  description: "Ne zaman kullanılır",
  instructions: "Nasıl yapılır",
  remember: "Şunu hatırla…",
  rememberAbout: "Bu klasörün talimatlarına bir satır ekler",
  rememberStart: "Şunu hatırla: ",
};
