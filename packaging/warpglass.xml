<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/toml">
    <sub-class-of type="text/plain"/>
    <glob pattern="*.toml"/>
  </mime-type>
  <mime-type type="application/x-warpglass-scene">
    <comment>Warpglass scene</comment>
    <sub-class-of type="application/toml"/>
    <sub-class-of type="text/plain"/>
    <icon name="warpglass"/>
    <!-- Where two types claim an ending, the content decides. Other TOML files keep their type. -->
    <glob pattern="*.toml" weight="40"/>
    <magic priority="60">
      <match type="string" offset="0:2048" value="format = 1">
        <match type="string" offset="0:2048" value="simulation = &quot;"/>
      </match>
    </magic>
  </mime-type>
  <mime-type type="application/x-kalles-fraktaler">
    <comment>Kalles Fraktaler location</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.kfr"/>
  </mime-type>
  <mime-type type="application/x-fraktaler-3">
    <comment>Fraktaler 3 location</comment>
    <sub-class-of type="application/toml"/>
    <glob pattern="*.f3.toml"/>
  </mime-type>
</mime-info>
