const EXIF_DATE = {
  "ExifIFD:DateTimeOriginal": ["2019:07:01 12:00:00"],
  "ExifIFD:CreateDate": ["2019:07:01 12:00:00"],
};
const XMP_DATE = {
  "XMP-photoshop:DateCreated": ["2019:07:01 12:00:00"],
  "XMP-xmp:CreateDate": ["2019:07:01 12:00:00"],
};
const TOKYO = {
  "GPS:GPSLatitude": [35.68],
  "GPS:GPSLatitudeRef": ["N"],
  "GPS:GPSLongitude": [139.69],
  "GPS:GPSLongitudeRef": ["E"],
};

/** Metadata as cameras and editors leave it, by a file name that says how. */
export const DESCRIBED = {
  "zone-by-place.jpg": { ...EXIF_DATE, ...TOKYO },
  "zone-by-satellite.jpg": { ...EXIF_DATE, "GPS:GPSDateStamp": ["2019:07:01"], "GPS:GPSTimeStamp": ["10:00:00"] },
  "zone-in-exif.jpg": { ...EXIF_DATE, "ExifIFD:OffsetTimeOriginal": ["-05:00"], "ExifIFD:SubSecTimeOriginal": ["25"] },
  "date-in-both.jpg": { ...EXIF_DATE, ...XMP_DATE, ...TOKYO },
  "date-in-xmp.png": { ...XMP_DATE, ...TOKYO },
  "date-in-iptc.jpg": {
    "IPTC:DateCreated": ["1975:05:04"],
    "IPTC:TimeCreated": ["10:00:00+02:00"],
    "XMP-xmp:CreateDate": ["2019:07:01 12:00:00"],
  },
  "date-corrected-in-xmp.jpg": { ...EXIF_DATE, "XMP-exif:DateTimeOriginal": ["1975:05:04 10:00:00"] },
  "place-in-xmp.jpg": {
    ...EXIF_DATE,
    "IFD0:Make": ["Canon"],
    "XMP-exif:GPSLatitude": [35.68],
    "XMP-exif:GPSLongitude": [139.69],
  },
  "stale-xmp.jpg": {
    ...TOKYO,
    "IFD0:Make": ["Canon"],
    "IFD0:Model": ["Canon EOS 5D"],
    "IFD0:ImageDescription": ["New"],
    "ExifIFD:ISO": [100],
    "ExifIFD:LensModel": ["EF50mm f/1.8"],
    "XMP-tiff:Model": ["Old"],
    "XMP-tiff:ImageDescription": ["Old"],
    "XMP-tiff:ImageWidth": [4000],
    "XMP-tiff:ImageHeight": [3000],
    "XMP-exif:ISO": [800],
    "XMP-exif:GPSLatitude": [1],
    "XMP-exif:GPSLongitude": [2],
    "XMP-aux:LensID": [29],
  },
  "resized.png": { "XMP-tiff:ImageWidth": [4000], "XMP-tiff:ImageHeight": [3000], "XMP-tiff:Make": ["Nikon"] },
  "turned.avif": { "IFD0:Orientation": [6] },
  "exif-texts.jpg": {
    "IFD0:ImageDescription": ["A pier"],
    "IFD0:Artist": ["Ann"],
    "IFD0:Copyright": ["Ann 2019"],
    "IFD0:Rating": [4],
  },
  "comment.jpg": { "ExifIFD:UserComment": ["A pier"], "IFD0:RatingPercent": [75] },
  "iptc-texts.jpg": { "IPTC:Caption-Abstract": ["A pier"], "IPTC:Writer-Editor": ["Ann"], "IPTC:Urgency": [2] },
  "xmp-texts.jpg": {
    "XMP-dc:Title": ["Pier"],
    "XMP-xmp:Label": ["Green"],
    "XMP-xmp:Rating": [-1],
    "XMP-acdsee:Notes": ["Cold"],
  },
};
