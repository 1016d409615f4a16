import type { UpdateFault } from "../../protocol";
import type { updates as english } from "../en/updates";

const FAULTS: Record<UpdateFault, string> = {
  no_answer: "Güncelleme sunucusuna ulaşılamadı.",
  cut: "Güncelleme indirilirken bağlantı koptu. Hiçbir şey kurulmadı.",
  bad_signature: "Güncellemede Kalfa’nın yapımcılarının imzası yok, bu yüzden kurulmadı.",
  not_installed: "Güncelleme kurulamadı.",
};

export const updates: typeof english = {
  title: "Güncellemeler",
  question: "Kalfa her açılışta ve günde bir kez güncelleme arasın mı?",
  yes: "Evet, arasın",
  no: "Hayır",
  daily: "Her açılışta ve günde bir kez güncelleme ara",
  check: "Şimdi ara",
  install: "Güncelle ve yeniden başlat",
  state(state) {
    switch (state.type) {
      case "unavailable":
        return "Kalfa’nın bu kopyası güncelleme adresi olmadan derlendi, bu yüzden hiç güncelleme aramaz.";
      case "unchecked":
        return "Ararken sizinle ya da dosyalarınızla ilgili hiçbir şey gönderilmez.";
      case "checking":
        return "Aranıyor…";
      case "current":
        return "Kalfa güncel.";
      case "downloading":
        return `Kalfa ${state.version} indiriliyor…`;
      case "ready":
        return `Kalfa ${state.version} hazır.`;
      case "waiting":
        return `Kalfa ${state.version}, çalışan işler bitince kurulacak.`;
      case "installing":
        return `Kalfa ${state.version} kuruluyor…`;
      case "failed":
        return FAULTS[state.fault];
    }
  },
};
