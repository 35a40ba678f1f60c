#!/usr/bin/env bash
# Unpacks the fonts that the reader is trained and scored on into FOLDER. Needs apt-get and npm, but not root.
set -euo pipefail
mkdir -p "${1:?usage: fetch_fonts.sh FOLDER}"
cd "$1"

debian=(
    3270 adf-accanthis adf-baskervald adf-gillius adf-universalis anonymous-pro b612 baekmuk cantarell clear-sans
    cmu comic-neue courier-prime crosextra-caladea crosextra-carlito dejavu-core dejavu-extra ebgaramond
    fantasque-sans firacode freefont-ttf gfs-artemisia gfs-didot gfs-neohellenic go hack inconsolata inter
    ipafont-gothic jetbrains-mono lato league-spartan liberation linuxlibertine lmodern manrope mononoki nanum
    naver-d2coding noto-cjk noto-core noto-mono ocr-a ocr-b oldstandard open-sans paratype play roboto-slab
    roboto-unhinted routed-gothic sil-andika sil-charis sil-gentiumplus spleen terminus texgyre
    tlwg-garuda-ttf tlwg-norasi-ttf unfonts-core urw-base35 vollkorn
)
google=(
    alegreya archivo-narrow barlow-condensed be-vietnam-pro caveat cousine cutive-mono doto dotgothic16 fira-sans
    fira-sans-condensed gothic-a1 gowun-batang ibm-plex-mono ibm-plex-sans ibm-plex-sans-kr ibm-plex-serif
    im-fell-english libre-baskerville libre-franklin literata lora merriweather montserrat nunito old-standard-tt
    oswald patrick-hand playfair-display poppins raleway roboto-mono share-tech-mono source-code-pro source-sans-3
    source-serif-4 special-elite ubuntu ubuntu-mono vt323
)

apt-get download "${debian[@]/#/fonts-}"
for file in *.deb; do dpkg-deb --extract "$file" "${file%%_*}" && rm "$file"; done
npm pack --silent "${google[@]/#/@expo-google-fonts/}"
for file in *.tgz; do mkdir -p "${file%-*}" && tar -xzf "$file" -C "${file%-*}" && rm "$file"; done
