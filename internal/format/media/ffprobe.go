package media

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/process/proc"
)

// InstallFFprobe says how to get the program.
const InstallFFprobe = "Install FFmpeg: `apt install ffmpeg` or `brew install ffmpeg`"

const (
	probeTime = 20 * time.Second
	// containers hold their own data. A playlist, under whatever name, would have ffprobe open other files.
	containers = "mov,matroska,avi,asf,flv,mpeg,mpegts,mpegvideo,mxf,dv,ogg,aac,ac3,eac3,dts,amr,ape,au,caf,dsf,iff,mpc,mpc8,rm,tta,voc,w64,wv,wav,aiff,flac,mp3"
)

var recordingExtensions = strings.Fields(`.mp4 .m4v .mov .3gp .3g2 .mkv .webm .avi .wmv .asf .flv .mpg .mpeg .vob .ts .mts .m2ts .mxf .dv .ogv .rm .rmvb
	.m4a .m4b .m4r .aac .ogg .oga .opus .spx .mka .wma .ac3 .eac3 .dts .amr .ape .au .caf .dsf .dff .mpc .ra .tta .voc .w64 .wv .wav .aif .aiff .aifc .flac .mp2 .mp3`)

// Video describes a film's picture, as it is seen.
type Video struct {
	Format    string            `json:"format" jsonschema:"the codec"`
	Seconds   float64           `json:"seconds"`
	Width     int               `json:"width"`
	Height    int               `json:"height"`
	FrameRate float64           `json:"frame_rate,omitempty"`
	Tags      map[string]string `json:"tags,omitempty"`
}

func (v Video) String() string {
	line := fmt.Sprintf("%s video, %.3f s, %dx%d, %g frames/s", v.Format, v.Seconds, v.Width, v.Height, v.FrameRate)
	return line + listTags(v.Tags)
}

func listTags(tags map[string]string) (list string) {
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		list += fmt.Sprintf("; %s: %s", name, tags[name])
	}
	return list
}

// Recording is a film or a sound file. A film's tags are those of its Video.
type Recording struct {
	Video *Video
	Audio *Audio
	// Created is zero if the file does not tell.
	Created time.Time
}

func (r Recording) String() string {
	var facts []string
	if r.Video != nil {
		facts = append(facts, r.Video.String())
	}
	if a := r.Audio; a != nil {
		facts = append(facts, fmt.Sprintf("%s audio, %.3f s, %d Hz, channels: %d", a.Format, a.Seconds, a.SampleRate, a.Channels)+listTags(a.Tags))
	}
	if !r.Created.IsZero() {
		facts = append(facts, "created "+r.Created.Format(time.RFC3339))
	}
	return strings.Join(facts, "; ")
}

// MayBeRecording tells by a name and the first bytes whether [Probe] is worth its start. A .ts may be TypeScript.
func MayBeRecording(name string, head []byte) bool {
	return slices.Contains(recordingExtensions, strings.ToLower(filepath.Ext(name))) && slices.Contains(head, 0)
}

// FindFFprobe returns the program's path.
func FindFFprobe() (string, error) {
	path, err := exec.LookPath("ffprobe")
	if err != nil {
		return "", fault.New(fault.Unavailable, "this kind of recording needs ffprobe, which is not on PATH. %s.", InstallFFprobe)
	}
	return path, nil
}

// Probe has ffprobe describe the local file at an absolute path.
func Probe(ctx context.Context, programs proc.Guard, abs string) (Recording, error) {
	program, err := FindFFprobe()
	if err != nil {
		return Recording{}, err
	}
	limited, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	cmd := programs.Query(limited, program, "-v", "quiet", "-protocol_whitelist", "file", "-format_whitelist", containers,
		"-of", "json", "-show_format", "-show_streams", "-i", "file:"+abs)
	cmd.Env = slices.DeleteFunc(cmd.Env, func(pair string) bool { return strings.HasPrefix(pair, "FFREPORT=") }) // it would write a log
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return Recording{}, ctx.Err()
	}
	if limited.Err() != nil {
		return Recording{}, fault.New(fault.Timeout, "ffprobe did not finish within %.0f seconds. Try a copy on a local disk.", probeTime.Seconds())
	}
	var found probed
	if err == nil {
		err = json.Unmarshal(out, &found)
	}
	recording := found.recording()
	if err != nil || recording.Video == nil && recording.Audio == nil {
		return Recording{}, fault.New(fault.Unsupported, "ffprobe finds no sound or picture in it, so it is damaged, cut off or no recording. Get a whole copy.")
	}
	return recording, nil
}

// probed is ffprobe's answer.
type probed struct {
	Streams []probedStream `json:"streams"`
	Format  struct {
		Seconds float64           `json:"duration,string"`
		Tags    map[string]string `json:"tags"`
	} `json:"format"`
}

type probedStream struct {
	Kind        string            `json:"codec_type"`
	Codec       string            `json:"codec_name"`
	Width       int               `json:"width"`
	Height      int               `json:"height"`
	FrameRate   string            `json:"avg_frame_rate"`
	SampleRate  int               `json:"sample_rate,string"`
	Channels    int               `json:"channels"`
	Bits        int               `json:"bits_per_raw_sample,string"`
	Tags        map[string]string `json:"tags"`
	Disposition struct {
		Cover int `json:"attached_pic"`
	} `json:"disposition"`
	SideData []struct {
		Rotation float64 `json:"rotation"`
	} `json:"side_data_list"`
}

func (p probed) recording() Recording {
	var r Recording
	tags := map[string]string{}
	for _, stream := range p.Streams {
		switch {
		case stream.Kind == "video" && stream.Disposition.Cover == 0 && r.Video == nil:
			r.Video = stream.video(p.Format.Seconds)
		case stream.Kind == "audio" && r.Audio == nil:
			r.Audio = &Audio{Format: stream.Codec, Seconds: p.Format.Seconds, SampleRate: stream.SampleRate, Channels: stream.Channels, Bits: stream.Bits}
			addLowered(tags, stream.Tags) // where Ogg keeps them
		}
	}
	addLowered(tags, p.Format.Tags)
	// Apple's date has the zone of the place. A camera with no clock writes the start of an epoch.
	local, _ := time.Parse("2006-01-02T15:04:05Z0700", tags["com.apple.quicktime.creationdate"])
	universal, _ := time.Parse(time.RFC3339, tags["creation_time"])
	if created := cmp.Or(local, universal.Local()); created.UTC().Year() > 1970 {
		r.Created = created
	}
	if r.Video != nil {
		r.Video.Tags = telling(tags)
	} else if r.Audio != nil {
		r.Audio.Tags = telling(tags)
	}
	return r
}

func addLowered(tags, more map[string]string) {
	for name, value := range more {
		tags[strings.ToLower(name)] = value
	}
}

// telling returns the tags that say what was recorded, without the container's bookkeeping.
func telling(tags map[string]string) map[string]string {
	var kept Audio
	for _, name := range []string{"title", "artist", "album", "album_artist", "composer", "genre", "date", "track", "disc", "comment", "description", "copyright"} {
		kept.tag(name, tags[name])
	}
	return kept.Tags
}

func (s probedStream) video(seconds float64) *Video {
	v := &Video{Format: s.Codec, Seconds: seconds, Width: s.Width, Height: s.Height}
	var frames, per float64
	if _, err := fmt.Sscanf(s.FrameRate, "%g/%g", &frames, &per); err == nil && per > 0 {
		v.FrameRate = math.Round(frames/per*1000) / 1000
	}
	for _, side := range s.SideData {
		if math.Abs(math.Mod(math.Round(side.Rotation), 180)) == 90 {
			v.Width, v.Height = s.Height, s.Width
		}
	}
	return v
}
