//! Tells the item that turns the page, such as "Next" or "Sort by date", from a record.

const MAX_BYTES: usize = 32;
/// These words are a part of version 1 of the wrapper format. To change them would change what saved wrappers extract.
const OPENING_WORDS: &str = "\
    add ask browse buy cancel check choose click close compare connect continue download edit email enter expand \
    explore find follow get go here hide join jump learn login log more next prev previous print rate read register \
    reply report reserve save search see select send share shop show sign skip sort start submit subscribe tell try \
    view visit watch write alle anmelden drucken mehr suchen teilen weiter zurück afficher ajouter imprimer lire \
    partager précédent suivant voir añadir anterior buscar compartir imprimir leer siguiente ver aggiungi condividi \
    leggi mostra stampa vedi adicionar compartilhar leia próxima próximo veja bekijk lees meer volgende vorige 上一页 \
    下一页 更多 查看更多 分享 登录 注册";

pub(super) fn turns_page(text: &str) -> bool {
    if text.len() > MAX_BYTES {
        return false;
    }
    let letters = text.chars().filter(|c| !matches!(c, '\'' | '’')).skip_while(|c| !c.is_alphanumeric());
    let mut previous = ' ';
    let goes_on =
        |&c: &char| c.is_alphanumeric() & !(std::mem::replace(&mut previous, c).is_lowercase() && c.is_uppercase());
    let word: String =
        letters.take_while(goes_on).flat_map(char::to_lowercase).filter(|c| c.is_alphanumeric()).collect();
    OPENING_WORDS.split(' ').any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_short_text_that_opens_with_a_listed_word_turns_the_page() {
        assert!(["« Previous", "NextPage", "下一页"].into_iter().all(turns_page));
        assert!(
            !["", "Nextdoor", "The next one", "Next of kin, a novel in three long parts"].into_iter().any(turns_page)
        );
    }

    #[test]
    fn the_words_are_those_of_version_1() {
        assert_eq!(xxhash_rust::xxh3::xxh3_64(OPENING_WORDS.as_bytes()), 2_533_158_516_653_780_815);
    }
}
