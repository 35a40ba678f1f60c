#!/usr/bin/env bash
# Unpacks the fonts that the reader is trained and scored on into FOLDER. Needs apt-get and npm, but not root.
set -euo pipefail
mkdir -p "${1:?usage: fetch_fonts.sh FOLDER}"
cd "$1"

debian=(
    3270 adf-accanthis adf-baskervald adf-gillius adf-universalis anonymous-pro arphic-gbsn00lp arphic-gkai00mp
    arphic-ukai arphic-uming b612 baekmuk cantarell clear-sans cmu comic-neue courier-prime crosextra-caladea
    crosextra-carlito cwtex-fs dejavu-core dejavu-extra droid-fallback ebgaramond fantasque-sans firacode
    freefont-ttf gfs-artemisia gfs-didot gfs-neohellenic go hack inconsolata inter ipafont-gothic ipafont-mincho
    jetbrains-mono lato league-spartan liberation linuxlibertine lmodern lxgw-wenkai manrope mononoki nanum
    naver-d2coding noto-cjk noto-core noto-mono ocr-a ocr-b oldstandard open-sans paratype play roboto-slab
    roboto-unhinted routed-gothic sil-andika sil-charis sil-gentiumplus spleen terminus texgyre tlwg-garuda-ttf
    tlwg-norasi-ttf unfonts-core unifont urw-base35 vollkorn wqy-microhei wqy-zenhei
)
google=(
    abhaya-libre abril-fatface alegreya alegreya-sans alfa-slab-one amiri anton architects-daughter archivo
    archivo-black archivo-narrow arimo arsenal arvo asap assistant atkinson-hyperlegible azeret-mono bad-script
    barlow barlow-condensed barlow-semi-condensed be-vietnam-pro bitter biz-udpgothic biz-udpmincho black-han-sans
    bodoni-moda cabin cardo caveat cedarville-cursive chivo comfortaa commissioner cormorant-garamond cousine
    covered-by-your-grace crimson-pro crimson-text cuprum cutive cutive-mono dancing-script dm-mono dm-sans do-hyeon
    domine dosis dotgothic16 doto electrolize encode-sans-condensed exo-2 figtree fira-mono fira-sans
    fira-sans-condensed fjalla-one frank-ruhl-libre gaegu gelasio geologica gochi-hand golos-text gothic-a1
    goudy-bookletter-1911 gowun-batang gowun-dodum handjet heebo hind homemade-apple ibm-plex-mono ibm-plex-sans
    ibm-plex-sans-condensed ibm-plex-sans-kr ibm-plex-serif im-fell-dw-pica im-fell-english im-fell-french-canon
    im-fell-great-primer indie-flower itim josefin-sans jost jua jura kalam kanit karla klee-one kode-mono
    la-belle-aurore league-gothic lekton lexend libre-baskerville libre-bodoni libre-caslon-text libre-franklin
    literata lobster lora lusitana m-plus-1p m-plus-rounded-1c ma-shan-zheng mali marck-script martian-mono
    merriweather merriweather-sans michroma montserrat mulish nanum-gothic-coding neuton news-cycle newsreader
    nothing-you-could-do noticia-text nunito nunito-sans old-standard-tt oswald outfit overpass overpass-mono oxygen
    oxygen-mono pacifico pangolin pathway-gothic-one patrick-hand philosopher pixelify-sans playfair-display poppins
    pragati-narrow prata pt-sans-narrow public-sans questrial quicksand rajdhani raleway red-hat-mono red-hat-text
    reenie-beanie roboto-condensed roboto-mono rokkitt rubik russo-one saira saira-condensed sarabun
    shadows-into-light share-tech-mono sometype-mono song-myung sorts-mill-goudy source-code-pro source-sans-3
    source-serif-4 space-grotesk space-mono special-elite spectral sriracha stix-two-text sunflower syne-mono teko
    tinos tiny5 titillium-web ubuntu ubuntu-mono varela-round victor-mono vt323 work-sans xanh-mono
    yanone-kaffeesatz zcool-xiaowei zilla-slab
)

apt-get download "${debian[@]/#/fonts-}" texlive-lang-chinese # for Fandol
for file in *.deb; do dpkg-deb --extract "$file" "${file%%_*}" && rm "$file"; done
find . -type l -delete # some point outside their package
npm pack --silent "${google[@]/#/@expo-google-fonts/}"
for file in *.tgz; do mkdir -p "${file%-*}" && tar -xzf "$file" -C "${file%-*}" && rm "$file"; done
